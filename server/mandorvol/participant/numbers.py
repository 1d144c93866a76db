"""Reads a number as people type it, in any of the usual conventions."""

import re
import unicodedata
from decimal import Decimal

_SIGNS = str.maketrans("−–‐‑’٫٬", "----'.'")
_NUMBER = re.compile(
    r"(?:(?<![^\W\d])-\s?[$€£]?)?(?:\d|(?<![^\W\d])[.,]\d)(?:\d|[.,']\d| \d{3}(?!\d))*"
    r"(?:e[-+]?\d{1,2}(?!\d))?",
    re.IGNORECASE,
)
_CONVENTIONS = [
    # Thousands come in threes, or in India in twos before the last three.
    (
        re.compile(
            rf"(\d*|(?!0)\d{{1,3}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}})(?:\{point}(\d+))?"
        )
    )
    for point, groups in ((".", ", '"), (",", ". '"))
]


def readings(text: str) -> list[Decimal]:
    """What the one number in a text may mean: `1,234` has two readings, `1,23` has one.

    Words around it, as in `about 12 years` or `12th`, are passed over. There is no reading if
    the text holds no number, or several.
    """
    found = _NUMBER.findall(unicodedata.normalize("NFKC", text).translate(_SIGNS))
    if len(found) != 1:
        return []
    sign = "-" if found[0].startswith("-") else ""
    digits, _, exponent = found[0].lower().lstrip("-$€£ \t\r\n").partition("e")
    values = []
    for convention in _CONVENTIONS:
        if parts := convention.fullmatch(digits):
            whole = re.sub(r"\D", "", parts[1])
            values.append(Decimal(f"{sign}0{whole}.{parts[2] or 0}e{exponent or 0}"))
    return list(dict.fromkeys(values))
