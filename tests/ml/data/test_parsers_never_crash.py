"""Whatever a file holds, reading it gives a data set or a message."""

import io
from contextlib import suppress

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from mandorvol_ml import InputError, read_dataset
from mandorvol_ml.experiments import encode_dataset

NAMES = [
    "a",
    "b",
    "participant",
    "condition",
    "started_at",
    "shown",
    "page",
    "exit_type",
    "date",
    "",
]
CELLS = [
    *("", "?", "1", "-2.5", "1,5", "1.234", "1,234", "1e999", "inf", "007", "9" * 30, "-", "true"),
    *("x", "X", "é", "\0", "'=", '"', "Satisfied", "Total", "2026-03-01", "2026-13-45", "1/2/26"),
    *(
        "0000-01-01",
        "9999-12-31T23:59:59.123456789+14:00",
        "31.02.2026",
        "10:30",
        "5 s",
        "20261399",
    ),
]
ARFF_TYPES = [
    "real",
    "string",
    "{x,1}",
    "{}",
    "date",
    "date yyyy-MM-dd",
    "date 'yy z'",
    "date Q",
    "{",
]
ARFF_PIECES = [*CELLS, *"{}',%\\ \n\r0", "'\\377'", "@data", "{1}"]


def attempt(folder, suffix, content):
    path = folder.getbasetemp() / f"any.{suffix}"
    path.write_bytes(content)
    with suppress(InputError):
        data = read_dataset(path)
        assert set(data.roles) == set(data.table)
        assert data.describe()
        assert (encode_dataset(data).classes >= 0).sum() == len(data.y)


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    cells = st.sampled_from(draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4)))
    row = st.lists(cells, min_size=len(names) + 1, max_size=len(names) + 1)
    return [[*names, "y"], *draw(st.lists(row, max_size=4))]


@settings(max_examples=200)
@given(tables(), st.sampled_from(",;\t"))
def test_delimited(tmp_path_factory, rows, separator):
    attempt(tmp_path_factory, "csv", "\n".join(map(separator.join, rows)).encode())


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(ARFF_TYPES), min_size=1, max_size=3),
    st.lists(st.sampled_from(ARFF_PIECES), max_size=9),
    st.sampled_from(["", ","]),
)
def test_arff(tmp_path_factory, types, pieces, glue):
    header = "".join(f"@attribute a{n} {kind}\n" for n, kind in enumerate(types))
    attempt(tmp_path_factory, "arff", f"@relation r\n{header}@data\n{glue.join(pieces)}".encode())


def _whole_files():
    frame, book = pd.DataFrame({"a": [1.5, 2], "b": ["x", "y"]}), io.BytesIO()
    frame.to_excel(book, index=False)
    arff = b"@relation r\n@attribute a date yyyy\n@attribute b {x,'y'}\n@data\n2001,x\n{1 y} {2}\n"
    csv = frame.to_csv().encode("utf-16")
    return {"xlsx": book.getvalue(), "parquet": frame.to_parquet(), "arff": arff, "csv": csv}


WHOLE = _whole_files()


@settings(max_examples=200)
@given(st.sampled_from(list(WHOLE)), st.integers(0, 9999), st.integers(0, 3), st.binary(max_size=3))
def test_damaged_files(tmp_path_factory, suffix, place, lost, inserted):
    content, place = WHOLE[suffix], place % len(WHOLE[suffix])
    attempt(tmp_path_factory, suffix, content[:place] + inserted + content[place + lost :])
