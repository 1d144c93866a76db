"""Who takes part, under which conditions, and what could name them."""

import random
import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Table, func, literal, select, true

from mandorvol.store.database import MOST_VALUES, Database, as_dict
from mandorvol.store.json_text import to_json
from mandorvol.store.records import Assignment, Identity, Kind, Participant
from mandorvol.store.schema import assignments, identities, participants, urns


class GoneError(Exception):
    """The participant is no longer in the record."""


def new_revision() -> int:
    # Random, since a counter could repeat a value after a backup is restored.
    return secrets.randbits(53)


class Participants:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, participant: str) -> Participant | None:
        return next(iter(self._where(participants.c.id == participant)), None)

    def all(
        self, kind: Kind | None = None, ids: Collection[str] | None = None
    ) -> list[Participant]:
        """In order of enrolment; only those among `ids`, if given."""
        if ids is not None and len(ids) <= MOST_VALUES:
            return self._where(_of_kind(kind) & participants.c.id.in_(ids))
        wanted = None if ids is None else set(ids)
        return [each for each in self._where(_of_kind(kind)) if not wanted or each.id in wanted]

    def completers(self) -> dict[str, str]:
        """Real people who have finished their last period, with the condition of their first."""
        query = (
            select(participants.c.id, assignments.c.condition)
            .join(assignments, assignments.c.participant == participants.c.id)
            .where(_of_kind("real"), participants.c.completed_at.is_not(None))
            .where(assignments.c.period == 1)
        )
        return {row[0]: row[1] for row in self._database.rows(query)}

    def definitions(self, kind: Kind) -> list[str]:
        """Each condition that somebody has been given, as it then was, in JSON."""
        query = (
            select(assignments.c.definition)
            .join(participants, assignments.c.participant == participants.c.id)
            .where(_of_kind(kind))
            .distinct()
        )
        return sorted(row[0] for row in self._database.rows(query))

    def revisions(self, kind: Kind | None = None) -> dict[str, int]:
        """A cheap way to learn whose record has changed or gone."""
        query = select(participants.c.id, participants.c.revision).where(_of_kind(kind))
        return {row.id: row.revision for row in self._database.rows(query)}

    def counts(self) -> dict[Kind, int]:
        query = select(participants.c.kind, func.count()).group_by(participants.c.kind)
        return {row[0]: row[1] for row in self._database.rows(query)}

    def add(self, person: Participant, identity: Identity) -> None:
        row = asdict(person) | {"revision": new_revision()}
        del row["periods"]
        periods = [
            asdict(period)
            | {
                "participant": person.id,
                "levels": to_json(period.levels),
                "tasks": to_json(period.tasks),
            }
            for period in person.periods
        ]
        with self._database.write() as connection:
            connection.execute(participants.insert(), row)
            connection.execute(assignments.insert(), periods)
            connection.execute(
                identities.insert(), asdict(identity) | {"details": to_json(identity.details)}
            )

    def touch(self, participant: str) -> None:
        """Note that a record has changed. It raises GoneError, so no row outlives an erasure."""
        change = participants.update().where(participants.c.id == participant)
        if not self._database.execute(change.values(revision=new_revision())):
            raise GoneError

    def draw(self, urn: str, places: Sequence[str], rng: random.Random) -> tuple[str, int]:
        """Take a place of the urn's current block, and give the block's number too.

        A block holds each place once. Drawing on arrival leaves no future order to look up,
        and lets places be closed, reopened or added in mid-block.
        """
        with self._database.write() as connection:
            row = connection.execute(urns.select().where(urns.c.name == urn)).first()
            block, drawn = (row.block, msgspec.json.decode(row.drawn)) if row else (1, [])
            free = [place for place in places if place not in drawn]
            if not free:
                block, drawn, free = block + 1, [], list(places)
            place = rng.choice(free)
            self._database.put(urns, name=urn, block=block, drawn=to_json([*drawn, place]))
        return place, block

    def with_key(self, key: str, kind: Kind = "real") -> str | None:
        """The participant who came with this recruitment id, in whatever case it was typed."""
        return self._database.scalar(
            select(participants.c.id)
            .join(identities, identities.c.participant == participants.c.id)
            .where(has_key(identities, key), _of_kind(kind))
        )

    def identity(self, participant: str) -> Identity | None:
        query = identities.select().where(identities.c.participant == participant)
        return next(iter(self._database.records(Identity, query, "details")), None)

    def identities(self) -> dict[str, Identity]:
        found = self._database.records(Identity, identities.select(), "details")
        return {identity.participant: identity for identity in found}

    def set_contact(self, participant: str, contact: str | None) -> None:
        change = identities.update().where(identities.c.participant == participant)
        with self._database.write():
            self.touch(participant)
            self._database.execute(change.values(contact=contact))

    def _where(self, condition: ColumnElement[bool]) -> list[Participant]:
        query = (
            select(participants, assignments)
            .join(assignments, assignments.c.participant == participants.c.id)
            .where(condition)
            .order_by(participants.c.number, assignments.c.period)
        )
        periods: dict[str, list[Assignment]] = defaultdict(list)
        people = {}
        decode = msgspec.json.decode
        for row in self._database.rows(query):
            periods[row.id].append(
                Assignment(
                    row.period,
                    row.condition,
                    decode(row.levels),
                    decode(row.tasks),
                    row.block,
                    row.definition,
                )
            )
            people[row.id] = row
        return [
            msgspec.convert(as_dict(row) | {"periods": periods[row.id]}, Participant)
            for row in people.values()
        ]


def has_key(table: Table, key: str) -> ColumnElement[bool]:
    return func.lower(table.c.key) == func.lower(literal(key.strip(), table.c.key.type))


def _of_kind(kind: Kind | None) -> ColumnElement[bool]:
    return true() if kind is None else participants.c.kind == kind
