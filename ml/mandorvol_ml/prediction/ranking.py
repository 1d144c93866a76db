"""Re-orders a search's results by how earlier visits to them looked. Needs only plain Python.

Nobody has behaved yet when a search is made, so a model has nothing to predict from. What it can
offer is its predictions for earlier visits to each document, which a ranking sums up.
"""

import unicodedata
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

import msgspec

from mandorvol_ml.errors import InputError

_OPENING = b'{"format":"mandorvol-ranking"'
_LIBRARY = "/library/doc/"
_EVIDENCE_PER_RANK = 0.05  # in standard deviations of predicted satisfaction


def query_key(query: str) -> str:
    """Queries that differ only in case and spacing are one."""
    return " ".join(unicodedata.normalize("NFKC", query).casefold().split())


def document_key(url: str) -> str:
    """A library document is the same at whichever address the library is served."""
    address = url.partition("#")[0]
    _, in_library, name = address.partition("?")[0].partition(_LIBRARY)
    return f"library:{unquote(name)}" if in_library else address


class Ranking(msgspec.Struct, frozen=True, kw_only=True):
    """Evidence is 0 for a usual document and positive for a better one."""

    format: Literal["mandorvol-ranking"] = "mandorvol-ranking"
    version: Literal[1] = 1
    documents: dict[str, float]  # whatever the query
    queries: dict[str, dict[str, float]]  # where people opened the document for that query

    def order(self, query: str, urls: Sequence[str]) -> list[int]:
        """The places of `urls`, best first. Without evidence, the engine's order holds."""
        own = self.queries.get(query_key(query), {})
        evidence = [own.get(key, self.documents.get(key, 0)) for key in map(document_key, urls)]
        return sorted(range(len(urls)), key=lambda at: at * _EVIDENCE_PER_RANK - evidence[at])


def is_ranking(path: str | PathLike[str]) -> bool:
    """Whether the file begins as a ranking does, also after an editor has laid it out."""
    with Path(path).open("rb") as file:
        return _OPENING in b"".join(file.read(200).split())


def save_ranking(ranking: Ranking, path: str | PathLike[str]) -> None:
    Path(path).write_bytes(msgspec.json.encode(ranking) + b"\n")


def load_ranking(path: str | PathLike[str]) -> Ranking:
    try:
        return msgspec.json.decode(Path(path).read_text(encoding="utf-8-sig"), type=Ranking)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is not a ranking as `mandorvol predict --ranking` writes one: {error}"
        ) from None
