"""A chart as SVG and PDF. The same chart always gives the same bytes."""

from __future__ import annotations

import io
import warnings
from typing import TYPE_CHECKING, NamedTuple

import matplotlib.style

from mandorvol_ml.report.charts.drawing import MUTED, STYLE, draw
from mandorvol_ml.report.charts.lettering import families_for
from mandorvol_ml.report.charts.shapes import Chart

if TYPE_CHECKING:
    from mandorvol_ml.learners import Learner

_MOST_LEAVES = 20
# Text stays text in SVG, and journals refuse PDF's Type 3 fonts.
_FILES = {"svg.fonttype": "none", "svg.hashsalt": "mandorvol", "pdf.fonttype": 42}


class Picture(NamedTuple):
    svg: bytes
    pdf: bytes
    lacks_letters: bool  # no installed font has some character, which the PDF shows as a box


def picture_of(chart: Chart | Learner, stamp: str) -> Picture:
    fonts = {"font.family": families_for(repr(chart))}
    with (
        matplotlib.style.context(["default", STYLE, _FILES, fonts]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", "Glyph")
        if isinstance(chart, Chart):
            figure = draw(chart)
        else:
            from mandorvol_ml.learners import model_figure

            figure = model_figure(chart, _MOST_LEAVES)
            texts = figure.axes[0].texts
            families = families_for("".join(text.get_text() for text in texts))
            for text in texts:
                text.set_fontfamily(families)
                if families != families_for(""):  # the further fonts may have no bold
                    text.set_fontweight("normal")
        inch = 1 / figure.get_size_inches()
        figure.text(1 - 0.04 * inch[0], 0.04 * inch[1], stamp, ha="right", size=6.5, color=MUTED)
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    lacks_letters = any("Glyph" in str(warning.message) for warning in caught)
    return Picture(svg.getvalue(), pdf.getvalue(), lacks_letters)
