"""What accompanies the tables: the codebook, the raw events, and on request the identities."""

from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import msgspec
import pandas as pd

from mandorvol.participant.questionnaires import fields_of
from mandorvol.store import Participant, Store
from mandorvol.study import Study
from mandorvol.tables.fold import Batch
from mandorvol_ml.data import Column, conform

Appendix = tuple[pd.DataFrame, list[Column]]

_encode_lines = msgspec.json.Encoder().encode_lines


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    participant: str
    stream: str
    seq: int
    type: str
    at: int
    received_at: int
    clock_offset: int
    data: msgspec.Raw
    extra: dict[str, Any] | None = None


def write_events(file: BinaryIO, batch: Batch) -> None:
    """One event a line, as it was stored."""
    for person, events in batch:
        name = person.id
        lines = [
            _Line(
                name, e.stream, e.seq, e.type, e.at, e.received_at, e.clock_offset, e.data, e.extra
            )
            for e in events
        ]
        file.write(_encode_lines(lines))


def write_rejected(file: BinaryIO, store: Store, people: Sequence[Participant]) -> None:
    counts = store.events.rejected_counts()
    for person in people:
        if person.id in counts:
            file.write(_encode_lines(store.events.rejected(person.id, counts[person.id])))


def codebook(study: Study, columns: Mapping[str, Sequence[Column]]) -> Appendix:
    """Every column, and then every question, under the name of its questionnaire."""
    rows = [
        (
            table,
            column.name,
            column.type,
            column.role,
            " | ".join(column.labels),
            column.description,
        )
        for table, declared in columns.items()
        for column in declared
    ]
    for moment, questions in study.questionnaires.items():
        for field in fields_of({name: q for name, q in questions.items() if not q.private}):
            question = field.question
            ends = f" From {question.ends[0]} to {question.ends[1]}." if question.ends else ""
            described = (question.kind, "outcome", " | ".join(field.options), question.ask + ends)
            rows.append((f"answers: {moment}", field.name, *described))
    return _texts(rows, ["table", "column", "type", "role", "labels", "description"])


def identities(store: Store, people: Sequence[Participant]) -> Appendix:
    known = store.participants.identities()
    rows = [
        (each.participant, each.key, each.contact, _details(each.details))
        for person in people
        if (each := known.get(person.id))
    ]
    return _texts(rows, ["participant", "recruitment_id", "contact", "details"])


def _details(details: dict[str, str]) -> str | None:
    return msgspec.json.encode(details).decode() if details else None


def _texts(rows: Sequence[tuple], names: list[str]) -> Appendix:
    columns = [Column(name, "text", "id", "") for name in names]
    return conform(pd.DataFrame(rows, columns=names), columns), columns
