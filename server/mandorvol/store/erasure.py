"""Erasing a person, or one search, from the tables and then from the disk.

A tombstone is the digest of an erased id. It keeps late events and old backups from bringing
the data back, and reveals nothing.
"""

import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import func, select

from mandorvol.store import schema
from mandorvol.store.database import MOST_VALUES, Database, UnavailableError
from mandorvol.store.events import Events
from mandorvol.store.participants import Participants, has_key, new_revision
from mandorvol.store.records import Batch, Kind, digest
from mandorvol.store.schema import events, participants, rejected_events, tombstones
from mandorvol.store.settings import Settings

PERSONAL_TABLES = [table for table in schema.metadata.sorted_tables if "participant" in table.c]
SCRUB_DUE = "scrub_due"

# Rejected events are not always JSON, so their ids are found in the text.
_MENTION = re.compile(r'"(search|visit)"\s*:\s*("(?:[^"\\]|\\.)*+")')

Mentions = dict[str, str]


class Erasure:
    def __init__(
        self,
        database: Database,
        people: Participants,
        record: Events,
        settings: Settings,
        data_folder: Path,
    ) -> None:
        self._database = database
        self._people = people
        self._events = record
        self._settings = settings
        self._ledger = data_folder / "erased.jsonl"
        self._downloads = data_folder / "downloads"
        self._downloads_generation = 0

    def erase(self, participant: str) -> bool:
        """Remove every trace of a person. False if there is no such person."""
        with self._database.write():
            person = self._people.get(participant)
            if person is None:
                return False
            tokens = schema.tokens.select().where(schema.tokens.c.participant == participant)
            stones = [_stone("token", digest(row.digest)) for row in self._database.rows(tokens)]
            count = {"kind": person.kind, "condition": person.periods[0].condition}
            self._bury([*stones, _stone("participant", digest(participant)) | count])
            self._remove(participant)
        self.scrub()
        return True

    def delete_search(self, participant: str, search: str) -> None:
        """Remove a search with its visits, also those whose events are still on their way."""
        with self._database.write():
            self._people.touch(participant)
            stone = _stone("search", digest(participant, "search", search))
            if not self.buried([stone["digest"]]):
                self._bury([stone])
                self._count_deleted(participant, 1)
                self._remove_deleted_searches(participant)
        self.scrub()

    def remove_simulated(self) -> int:
        """Drop the simulated people, and start their blocks afresh."""
        with self._database.write() as connection:
            people = select(participants.c.id).where(participants.c.kind == "simulated")
            for table in PERSONAL_TABLES:
                connection.execute(table.delete().where(table.c.participant.in_(people)))
            urns = schema.urns
            connection.execute(urns.delete().where(urns.c.name.startswith("simulated")))
            gone = participants.delete().where(participants.c.kind == "simulated")
            return connection.execute(gone).rowcount

    def counts(self, kind: Kind) -> Counter[str]:
        """How many people were erased, by the condition that they began with."""
        query = select(tombstones.c.condition, func.count()).where(tombstones.c.kind == kind)
        rows = self._database.rows(query.group_by(tombstones.c.condition))
        return Counter({row[0]: row[1] for row in rows})

    def buried(self, digests: Iterable[str]) -> set[str]:
        """Those of the digests that have a tombstone."""
        wanted = list(set(digests))
        return {
            row.digest
            for start in range(0, len(wanted), MOST_VALUES)
            for row in self._database.rows(
                tombstones.select().where(
                    tombstones.c.digest.in_(wanted[start : start + MOST_VALUES])
                )
            )
        }

    def without_deleted(self, batch: Batch) -> Batch:
        """Drop the late events of deleted searches."""
        mentions = [_mentions(event[3]) for event in batch.events]
        mentions += [_mentions_in_text(rejection.content) for rejection in batch.rejected]
        doomed, new_visits = self._doomed(batch.participant, mentions)
        if new_visits:  # their pages may have arrived first
            self._remove_deleted_searches(batch.participant)
        keep = (not each for each in doomed)
        return msgspec.structs.replace(
            batch,
            events=[event for event in batch.events if next(keep)],
            rejected=[rejection for rejection in batch.rejected if next(keep)],
        )

    def honour_tombstones(self) -> int:
        """Remove what tombstones from another copy of the record forbid, and count the people."""
        people = self._people.revisions()
        buried = self.buried(map(digest, people))
        any_search = self._database.scalar(tombstones.select().where(tombstones.c.what == "search"))
        for participant in people:
            if digest(participant) in buried:
                self._remove(participant)
            elif any_search:
                with self._database.write():
                    if removed := self._remove_deleted_searches(participant):
                        self._count_deleted(participant, removed)
        return len(buried)

    def scrub(self) -> None:
        """Rewrite the database's files if deleted rows may linger in them.

        The need is noted in the same transaction as the deletion, so a crash only postpones it.
        """
        with self._database.turn:
            if (due := self._settings.get(SCRUB_DUE)) is None:
                return
            self._drop_downloads()
            self._database.rewrite([participants, *PERSONAL_TABLES])
            settings = schema.settings
            self._database.execute(
                settings.delete().where(settings.c.name == SCRUB_DUE, settings.c.value == due)
            )

    def follow_up(self) -> int:
        """Finish what another collector or a crash has left undone. It gives `generation`."""
        generation = self.generation()
        if generation != self._downloads_generation:
            self._drop_downloads()
        if self._settings.get(SCRUB_DUE):
            self.scrub()
        return generation

    def generation(self) -> int:
        """A number that rises whenever any collector erases a person or a search."""
        return self._database.scalar(select(func.count()).select_from(tombstones))

    def recall_ledger(self) -> None:
        """Take in the tombstones on file, which outlive a lost or replaced database."""
        if self._ledger.exists():
            lines = self._ledger.read_bytes().splitlines()
            whole = [line for line in lines if line.endswith(b"}")]  # a crash can cut one short
            self._database.add_missing(tombstones, [msgspec.json.decode(line) for line in whole])

    def _count_deleted(self, participant: str, searches: int) -> None:
        self._database.execute(
            participants.update()
            .where(participants.c.id == participant)
            .values(
                deleted_searches=participants.c.deleted_searches + searches, revision=new_revision()
            )
        )

    def _remove(self, participant: str) -> None:
        """Delete a person's rows, and their name from the researcher's decisions."""
        identity = self._people.identity(participant)
        tickets, decisions = schema.tickets, schema.decisions
        with self._database.write() as connection:
            if identity and identity.key:  # consent given twice leaves an unused ticket
                unused = has_key(tickets, identity.key) & tickets.c.participant.is_(None)
                connection.execute(tickets.delete().where(unused))
            uploads = select(schema.uploads.c.id).where(schema.uploads.c.participant == participant)
            connection.execute(decisions.delete().where(decisions.c.subject.in_(uploads)))
            for table in PERSONAL_TABLES:
                connection.execute(table.delete().where(table.c.participant == participant))
            connection.execute(participants.delete().where(participants.c.id == participant))
            connection.execute(
                decisions.update()
                .where(decisions.c.details.contains(participant))
                .values(details=func.replace(decisions.c.details, participant, "erased"))
            )
            self._settings.set(SCRUB_DUE, secrets.token_hex(8))

    def _remove_deleted_searches(self, participant: str) -> int:
        """Delete whatever belongs to this person's searches with tombstones, and count those."""
        with self._database.write() as connection:
            rows: list[tuple[Any, Any, Mentions]] = [
                (events.c.id, event.id, _mentions(event.data))
                for page in self._events.pages(participant)
                for event in page
            ]
            rejected = rejected_events.select().where(rejected_events.c.participant == participant)
            rows += [
                (rejected_events.c.digest, row.digest, _mentions_in_text(row.content))
                for row in connection.execute(rejected)
            ]
            doomed, _ = self._doomed(participant, [mentions for _, _, mentions in rows])
            rows = list(compress(rows, doomed))
            for column, key, _ in rows:
                connection.execute(column.table.delete().where(column == key))
            if rows:
                self._settings.set(SCRUB_DUE, secrets.token_hex(8))
        return len({mentions["search"] for _, _, mentions in rows if "search" in mentions})

    def _drop_downloads(self) -> None:
        """Delete the exports and reports that the dashboard has prepared on this machine."""
        self._downloads_generation = self.generation()
        shutil.rmtree(self._downloads, ignore_errors=True)

    def _doomed(self, participant: str, mentions: list[Mentions]) -> tuple[list[bool], bool]:
        """Which events belong to deleted searches, and whether a visit was newly found to."""
        digests = [
            {what: digest(participant, what, name) for what, name in each.items()}
            for each in mentions
        ]
        buried = self.buried(value for each in digests for value in each.values())
        visits = {
            each["visit"] for each in digests if "visit" in each and each.get("search") in buried
        } - buried
        self._bury([_stone("visit", visit) for visit in visits])
        buried |= visits
        return [not buried.isdisjoint(each.values()) for each in digests], bool(visits)

    def _bury(self, stones: list[dict[str, Any]]) -> None:
        if not stones:
            return
        self._database.add_missing(tombstones, stones)
        try:
            with self._ledger.open("ab") as file:
                file.write(b"\n" + msgspec.json.Encoder().encode_lines(stones))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UnavailableError(f"{self._ledger} cannot be written: {error}") from error


def _stone(what: str, value: str) -> dict[str, Any]:
    return {"digest": value, "what": what, "kind": None, "condition": None}


def _mentions(data: str | msgspec.Raw) -> Mentions:
    values = msgspec.json.decode(data)
    return {what: values[what] for what in ("search", "visit") if isinstance(values.get(what), str)}


def _mentions_in_text(content: str) -> Mentions:
    return {what: msgspec.json.decode(name) for what, name in _MENTION.findall(content)}
