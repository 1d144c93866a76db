"""Finds a column by name."""

from typing import Any

from mandorvol_ml.errors import InputError


def column_name(data: Any, name: str) -> Any:
    """The name as a DataFrame or a mapping spells it; case matters only if it decides."""
    if not hasattr(data, "keys"):
        raise InputError("data must be a table, or map column names to lists")
    if name in data:
        return name
    alike = [known for known in data if str(known).casefold() == str(name).strip().casefold()]
    if len(alike) != 1:
        raise InputError(f"data has no column {name!r}; it has {', '.join(map(str, data))}")
    return alike[0]
