"""The model's tables, dealt out to the people who were enrolled."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from mandorvol.store import Participant
from mandorvol_ml.data import StudyTables

Row = dict[str, Any]
Timed = tuple[int, str, Any]
"""An event's time, type and data."""


@dataclass
class Script:
    """One person's rows. Times are epoch milliseconds, and what is unknown is None."""

    person: Participant
    completed: bool
    periods: list[Row] = field(default_factory=list)
    tasks: list[Row] = field(default_factory=list)
    searches: list[Row] = field(default_factory=list)
    results: list[Row] = field(default_factory=list)
    visits: list[Row] = field(default_factory=list)
    pages: list[Row] = field(default_factory=list)


def scripts_of(people: list[Participant], tables: StudyTables) -> list[Script]:
    """The model's people are in the same order. Each one's clock is moved to their enrolment."""
    scripts, delays = {}, {}
    for person, row in zip(people, _rows(tables.participants), strict=True):
        scripts[row["participant"]] = Script(person, row["completed"])
        delays[row["participant"]] = person.enrolled_at - row["enrolled_at"]
    for table in ("periods", "tasks", "searches", "results", "visits", "pages"):
        times = [name for name in ("started_at", "ended_at") if name in tables.frames[table]]
        for row in _rows(tables.frames[table]):
            for name in times:
                row[name] = row[name] and row[name] + delays[row["participant"]]
            getattr(scripts[row["participant"]], table).append(row)
    return list(scripts.values())


def _rows(frame: pd.DataFrame) -> list[Row]:
    columns = []
    for _, column in frame.items():
        values = pa.array(column, from_pandas=True)
        if pa.types.is_timestamp(values.type):
            values = values.cast(pa.int64())
        elif pa.types.is_dictionary(values.type):
            values = values.cast(pa.string())
        columns.append(values.to_pylist())
    names = list(frame)
    return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]
