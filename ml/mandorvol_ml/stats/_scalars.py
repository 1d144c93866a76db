"""Checks of single numbers and options. Each refusal names the input."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, cast, get_args

from mandorvol_ml.errors import InputError

# Within these limits no square or product of squares leaves the range of a float.
LARGEST = 1e50
SMALLEST = 1e-50
LARGEST_COUNT = 10**15


def finite(value: Any, name: str) -> float:
    if not isinstance(value, float | int | Real) or not abs(cast(float, value)) <= LARGEST:
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def positive(value: Any, name: str) -> float:
    if (number := finite(value, name)) < SMALLEST:
        raise InputError(f"{name} must be above 0, not {number:g}")
    return number


def nonzero(value: Any, name: str) -> float:
    if abs(number := finite(value, name)) < SMALLEST:
        raise InputError(f"{name} must not be 0: no number of participants can detect that")
    return number


def bounded(value: Any, name: str, low: float = 0, high: float = math.inf) -> float:
    if not low <= (number := finite(value, name)) <= high:
        wanted = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be {wanted}, not {number:g}")
    return number


def share(value: Any, name: str) -> float:
    """A rate from 0 to 1, both included."""
    return bounded(value, name, 0, 1)


def probability(value: Any, name: str) -> float:
    """A rate strictly between 0 and 1."""
    if not SMALLEST < (number := finite(value, name)) < 1:
        raise InputError(f"{name} must be above 0 and below 1, not {number:g}")
    return number


def whole(value: Any, name: str, low: int = 0, high: int = LARGEST_COUNT) -> int:
    number = finite(value, name)
    if not number.is_integer() or number < low:
        raise InputError(f"{name} must be a whole number of at least {low}, not {number:g}")
    if number > high:
        raise InputError(f"{name} must be at most {high:,}, not {number:,.0f}")
    return int(number)


def trials(successes: Any, n: Any, suffix: str = "") -> tuple[int, int]:
    """A count of successes and the number of tries."""
    n = whole(n, f"n{suffix}", 1)
    return whole(successes, f"successes{suffix}", 0, n), n


def option(value: Any, name: str, allowed: Any) -> None:
    """Refuse a value that the Literal type `allowed` does not list."""
    if value not in (choices := get_args(allowed)):
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}")


def listed(values: Any, name: str) -> list[Any]:
    """Any ordered collection as a list of plain Python objects."""
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list, not {values!r:.60}")
    return values.tolist() if hasattr(values, "tolist") else list(values)


def round_up(value: float) -> int:
    """The ceiling, except that rounding noise never adds a participant."""
    if not value < LARGEST_COUNT:
        raise InputError(f"the difference or rate is too small: n would exceed {LARGEST_COUNT:.0e}")
    return math.ceil(value - 1e-9)


def clip(value: float, low: float = 0, high: float = 1) -> float:
    return float(min(max(value, low), high))
