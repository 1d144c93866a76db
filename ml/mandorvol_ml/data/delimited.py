"""Reads CSV and TSV, whichever separator they use."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from mandorvol_ml.errors import InputError

from .decoding import read_as_utf8
from .grid import Grid, Row, find_table

# Commas also occur inside numbers and labels, so the others win a tie.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 100


def read_delimited(path: Path) -> Grid:
    text = read_as_utf8(path)
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    # Spreadsheets separate by semicolons where the comma is the decimal mark.
    return find_table(_rows(text, separator), "line", {";": ",", ",": "."}.get(separator))


def _rows(text: bytes, separator: str, strict: bool = True) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {number} has a quotation mark that is not closed where its value ends, or a "
            f"value of more than {csv.field_size_limit():,} characters."
        ) from None


def _regularity(text: bytes, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of values."""
    widths: Counter[int] = Counter()
    with suppress(InputError):
        rows = islice(_rows(text, separator, strict=False), _SAMPLE_ROWS)
        widths.update(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.values(), default=0)
