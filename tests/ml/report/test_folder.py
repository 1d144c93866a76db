import json

import pytest

from mandorvol_ml.errors import InputError
from mandorvol_ml.report.folder import LISTING, replace_files

FIRST = {"report.html": b"1", "figures/a.svg": b"a", "tables/a.csv": b"a"}


def held(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != LISTING)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


def test_writing_again_removes_stale_files_and_no_others(tmp_path):
    replace_files(tmp_path, FIRST)
    (tmp_path / "tables/mine.csv").write_bytes(b"mine")
    replace_files(tmp_path, {"report.html": b"2"})
    assert held(tmp_path) == {"report.html": b"2", "tables/mine.csv": b"mine"}
    assert not (tmp_path / "figures").exists()


def test_an_edited_file_is_kept(tmp_path):
    replace_files(tmp_path, FIRST)
    (tmp_path / "tables/a.csv").write_bytes(b"edited")
    assert replace_files(tmp_path, FIRST) == {"tables/a.csv": "tables/a (edited 1).csv"}
    assert held(tmp_path) == FIRST | {"tables/a (edited 1).csv": b"edited"}


@pytest.mark.parametrize("name", ["report.html", "figures"])
def test_somebody_elses_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InputError, match=name):
        replace_files(tmp_path, FIRST)
    assert held(tmp_path) == {name: b"mine"}


def test_a_listing_cannot_reach_outside_the_report(tmp_path):
    out, other = tmp_path / "out", tmp_path / "thesis.txt"
    out.mkdir()
    other.write_bytes(b"")
    (out / LISTING).write_text(json.dumps({"../thesis.txt": [0], str(other): [0]}))
    replace_files(out, FIRST)
    assert other.exists()
