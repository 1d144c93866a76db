"""What a chart holds: plain numbers and labels, which are also written beside it as CSV."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Point(NamedTuple):
    at: float  # x in `Lines`; the row's place in `Dots`
    value: float
    low: float | None = None
    high: float | None = None
    verdict: str = ""  # `better` and `worse` are marked
    tag: str = ""  # printed beside it


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    look: int = 0  # the same thing keeps its colour, marker and dashes in every figure


class Panel(NamedTuple):
    title: str
    series: Sequence[Series]
    line: float | None = None  # upright, at this x
    band: tuple[float, float] | None = None  # shaded, between these x


@dataclass(frozen=True, kw_only=True)
class Dots:
    """Labelled rows, each with a dot and its interval."""

    rows: Sequence[str]
    panels: Sequence[Panel]
    x_label: str = ""
    same_scale: bool = True
    against: str = ""  # what `better` and `worse` refer to


@dataclass(frozen=True, kw_only=True)
class Lines:
    panels: Sequence[Panel]
    x_label: str
    y_label: str
    x_scale: Literal["linear", "log", "whole"] = "linear"
    x_ticks: Sequence[float] = ()
    y_limits: tuple[float | None, float | None] = (None, None)
    spread: Literal["bars", "ribbon"] = "bars"
    against: str = ""


@dataclass(frozen=True, kw_only=True)
class Shares:
    """A bar for each row, divided into percentages."""

    rows: Sequence[str]
    parts: Sequence[tuple[str, str]]  # label and colour
    percents: Sequence[Sequence[float]]
    x_label: str


Chart = Dots | Lines | Shares


def numbers_of(chart: Chart) -> list[Sequence[str | float | None]]:
    """A header, and then a row for each thing drawn."""
    if isinstance(chart, Shares):
        bars: list[Sequence[str | float | None]] = [
            [name, *bar] for name, bar in zip(chart.rows, chart.percents, strict=True)
        ]
        return [["row", *(label for label, _ in chart.parts)], *bars]
    at, value = ("row", "value") if isinstance(chart, Dots) else (chart.x_label, chart.y_label)
    rows: list[Sequence[str | float | None]] = [
        ["panel", "series", at, value, "low", "high", "verdict", "tag"]
    ]
    for panel in chart.panels:
        for series in panel.series:
            for point in series.points:
                place = chart.rows[int(point.at)] if isinstance(chart, Dots) else point.at
                rows.append([panel.title, series.name, place, *point[1:]])
    return rows
