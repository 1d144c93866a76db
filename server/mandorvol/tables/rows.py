"""Turns rows of plain values into a table's typed columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mandorvol.store import Participant
from mandorvol_ml.data import Column, Design, dtype_of

Columns = dict[str, Any]

LONGEST_TEXT = 32_000  # in UTF-16 units, so that it fits a spreadsheet's cell


class Places:
    """Numbers each (person, period), so that a row names its condition and levels by one value."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._rows: list[tuple] = []

    def add(self, person: Participant) -> int:
        """The number of the person's unknown period. Period n has that number plus n."""
        first = len(self._rows)
        for period in [None, *person.periods]:
            periods = [period] if period else person.periods
            levels = (_shared([p.levels.get(f) for p in periods]) for f in self._design.factors)
            condition = _shared([p.condition for p in periods])
            self._rows.append((person.id, period and period.period, condition, *levels))
        return first

    def columns(self) -> Columns:
        names = ["participant", "period", "condition", *self._design.factors]
        return typed(self._design.columns("visits"), names, self._rows)


def _shared(values: list[str | None]) -> str | None:
    return values[0] if len(set(values)) == 1 else None


def typed(declared: Sequence[Column], names: Sequence[str], rows: Sequence[tuple]) -> Columns:
    """A column that is not declared holds row numbers. Times are given in milliseconds."""
    known = {column.name: column for column in declared}
    values = zip(*rows, strict=True) if rows else [()] * len(names)
    return {
        name: array(known[name], cells) if name in known else np.array(cells, np.int64)
        for name, cells in zip(names, values, strict=True)
    }


def array(column: Column, cells: Sequence[Any]) -> Any:
    dtype = dtype_of(column)
    match column.type:
        case "text":
            return pd.array(_texts(cells), dtype=dtype)
        case "nominal":
            codes = {label: code for code, label in enumerate(column.labels)} | {None: -1}
            return pd.Categorical.from_codes([codes[cell] for cell in cells], dtype=dtype)
        case "datetime":
            return pd.DatetimeIndex(floats(cells).astype("datetime64[ms]"), tz="UTC").array
        case "boolean" if not column.required:
            return pd.array(list(cells), dtype=dtype)
    return floats(cells) if dtype == "float64" else np.array(cells, dtype)


def floats(cells: Sequence[float | None]) -> np.ndarray:
    return pa.array(cells, pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _texts(cells: Sequence[str | None]) -> pa.Array:
    """Files cannot tell empty text from none, so the tables do not either."""
    texts = pa.array(cells, pa.large_string())
    size = pc.min_max(pc.binary_length(texts)).as_py()
    if size["min"] == 0 or (size["max"] or 0) > LONGEST_TEXT:
        return pa.array([_fitted(text) if text else None for text in cells], pa.large_string())
    return texts


def _fitted(text: str) -> str:
    return text.encode("utf-16-le")[: 2 * LONGEST_TEXT].decode("utf-16-le", "ignore")


def take(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: values.take(rows) for name, values in columns.items()}


def frame(declared: Sequence[Column], columns: Columns) -> pd.DataFrame:
    ordered = {column.name: columns[column.name] for column in declared}
    return pd.DataFrame(ordered, copy=False)
