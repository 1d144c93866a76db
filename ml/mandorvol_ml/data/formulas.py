"""Keeps a spreadsheet from running text as a formula, in a way that can be undone."""

import re

# Text that only looks guarded is guarded too, or unguarding it would change it.
_RISKY = re.compile(r"'*[=+\-@\t\r]")
GUARDED = rf"^'({_RISKY.pattern})"


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _RISKY.match(text) else text


def unguard_formula(text: str) -> str:
    """The inverse of `guard_formula`."""
    return text[1:] if re.match(GUARDED, text) else text
