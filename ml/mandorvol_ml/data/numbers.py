"""Numbers from text, with a decimal point or a decimal comma."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PLAIN = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf|infinity)$"
_MARKED = (
    r"^[+-]?((\d+|[1-9]\d{{0,2}}([{group}{spacers}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][+-]?\d+)?$"
)
_SPACERS = " \xa0\u202f\u2009'’"
_GROUP_MARK = {".": ",", ",": "."}


def first_true(mask: np.ndarray) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(texts, pattern)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def to_floats(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The numbers that programs write, and a mask of the texts that are something else."""
    try:
        numbers, unread = texts.cast(pa.float64()), np.zeros(len(texts), bool)
    except pa.ArrowInvalid:
        texts = pc.utf8_trim_whitespace(texts)
        unread = ~matches(texts, _PLAIN) & texts.is_valid().to_numpy(zero_copy_only=False)
        numbers = pc.if_else(unread, None, texts).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False, writable=True), unread


def written_with(texts: pa.Array, mark: str) -> np.ndarray:
    """Which texts are numbers if `mark` is the decimal mark; their digits may be grouped."""
    return matches(texts, _MARKED.format(mark=mark, group=_GROUP_MARK[mark], spacers=_SPACERS))


def marked_to_floats(texts: pa.Array, mark: str) -> np.ndarray:
    """The values of texts that are all `written_with` this mark."""
    for spacer in _GROUP_MARK[mark] + _SPACERS:
        texts = pc.replace_substring(texts, spacer, "")
    return to_floats(pc.replace_substring(texts, mark, "."))[0]
