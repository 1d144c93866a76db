"""Keeps a spreadsheet from running or altering text, in a way that can be undone."""

import re

# These patterns mean the same to Python and to Arrow.
_FORMULA = r"[=+\-@\t\r ]"  # a space may hide a formula, and readers drop it
_ALTERED = r"0[0-9]+|[0-9]{16,}|[0-9]+(?:[/:-][0-9]+)+|[0-9]+[eE][0-9]{1,3}|[0-9.]+%"
# Text that only looks guarded is guarded too, or unguarding it would change it.
_RISKY = re.compile(rf"'*(?:{_FORMULA}|(?:{_ALTERED})[ \n]*$)")
GUARDED = rf"^'({_RISKY.pattern})"


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula, date or number."""
    return f"'{text}" if _RISKY.match(text) else text


def unguard_formula(text: str) -> str:
    """The inverse of `guard_formula`."""
    return text[1:] if re.match(GUARDED, text) else text
