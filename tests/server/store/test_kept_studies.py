"""Each folder in kept/ is a study, with made-up people, as one release wrote it.

Every later version must open them all. Never change one: add another when the format changes.
"""

import json
import shutil
from pathlib import Path

import pytest

from mandorvol.store import open_store
from mandorvol.store.restore import restore
from mandorvol.tables import read_tables
from tests.server.api import bearer, search_events

on_both_databases = True


@pytest.fixture(params=sorted(Path(__file__).with_name("kept").iterdir()), ids=lambda p: p.name)
def folder(request, tmp_path, database):
    """On SQLite the old file is opened in place; into PostgreSQL it is restored."""
    folder = shutil.copytree(request.param, tmp_path / "study")
    if database:
        with open_store(folder, database) as store:
            restore(store, folder / "record.sqlite")
    else:
        (folder / "data").mkdir()
        shutil.copy(folder / "record.sqlite", folder / "data/study.sqlite")
    return folder


def test_the_record_opens_whole_and_its_people_carry_on(folder, database, client, store):
    expected = json.loads((folder / "expected.json").read_bytes())
    for person in expected["people"]:
        own = client.get("/api/v1/me", headers=bearer(person["code"])).json
        assert {name: own[name] for name in person["own_data"]} == person["own_data"]
        assert client.get("/api/v1/settings", headers=bearer(person["token"])).status_code == 200
    [upload] = store.uploads.all()
    assert store.uploads.content(upload.id) == bytes(range(256))

    def resend(token):
        batch = {"stream": "one", "events": search_events(5, "b")}
        return client.post("/api/v1/events", json=batch, headers=bearer(token))

    assert [resend(each["token"]).json["duplicates"] for each in expected["people"]] == [4, 4]
    assert resend(expected["erased_token"]).status_code == 410

    tables = read_tables(folder, database=database)
    assert list(tables.visits.duration_seconds) == [4, 4, 4]
    assert list(tables.visits.feedback_option) == ["Satisfied"] * 3
    assert list(tables.participants.completed) == [True, False]
    assert list(tables.participants.excluded) == [False, True]
    assert len(tables.answers) == 1
