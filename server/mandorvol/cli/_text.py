"""Tables and paragraphs for a terminal."""

import textwrap
from collections.abc import Sequence


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Numbers align right; the first column, and any without a heading, left."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]

    def pad(place: int, cell: str) -> str:
        space = " " * (widths[place] - cell_len(cell))
        return space + cell if place and header[place] else cell + space

    lines = ("  ".join(pad(*each) for each in enumerate(row)).rstrip() for row in (header, *rows))
    return "\n".join(lines)


def prose(*sentences: str) -> str:
    return textwrap.fill(" ".join(filter(None, sentences)), 100, break_on_hyphens=False)
