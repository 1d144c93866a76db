"""Finds a column by name."""

from typing import Any

from mandorvol_ml.errors import InputError


def named_column(data: Any, name: str) -> Any:
    """A column of a DataFrame, or of a mapping from names to lists."""
    if not hasattr(data, "keys"):
        raise InputError("data must be a table, or map column names to lists")
    if name not in data:
        raise InputError(f"data has no column {name!r}; it has {', '.join(map(str, data))}")
    return data[name]
