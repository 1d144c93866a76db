"""What all results share."""

import math
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Result:
    """Plain, unrounded values. `str(result)` is a sentence for a paper."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON holds them: an infinite number is "Infinity" or "-Infinity"."""
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value
