"""The ARFF data sets: rated rows of people who are not excluded, features and class alone."""

from pathlib import Path

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mandorvol.tables.export.cells import as_bytes, to_arrow
from mandorvol_ml.data import Column, Design, StudyTables, conform, write_arff

TABLES = ("visits", "pages")


class DataSets:
    """The whole, each condition and each margin (one level of a factor), under one header."""

    def __init__(self, folder: Path, design: Design) -> None:
        self._folder = folder
        self._columns = [c for c in design.columns("visits") if c.role in ("feature", "class")]
        self._subsets: dict[str, tuple[str, str] | None] = {"": None}
        if len(design.conditions) > 1:
            self._subsets |= {f"-{name}": ("condition", name) for name in design.conditions}
        if len(design.factors) > 1:
            self._subsets |= {
                f"-{factor}={level}": (factor, level)
                for factor, levels in design.factors.items()
                for level in levels
            }
        header = conform(pd.DataFrame(), self._columns)
        for table in TABLES:
            for suffix in self._subsets:
                relation = f"{design.kind}-{table}{suffix}"
                write_arff(header, folder / f"{table}{suffix}.arff", relation)

    def write(self, tables: StudyTables) -> None:
        included = tables.included()
        for table in TABLES:
            rows = included.frames[table]
            rows = rows[rows["feedback_option"].notna()]
            cells = to_arrow(rows, self._columns)
            texts = (_texts(cells[column.name], column) for column in self._columns)
            lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*texts, ","), "\n", "")
            for suffix, subset in self._subsets.items():
                chosen = lines.filter(pa.array(rows[subset[0]] == subset[1])) if subset else lines
                with (self._folder / f"{table}{suffix}.arff").open("ab") as file:
                    file.write(as_bytes(chosen))


def _texts(cells: pa.ChunkedArray, column: Column) -> pa.Array:
    values = cells.combine_chunks()
    if column.type == "nominal":
        values = pa.array([arff.encode_string(label) for label in column.labels]).take(
            values.indices
        )
    return values.cast(pa.string()).fill_null("?")
