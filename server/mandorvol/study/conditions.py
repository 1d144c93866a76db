"""Crosses the factors into conditions, each level overriding the study-wide settings."""

import itertools
import math
import re
from pathlib import Path
from typing import Any

import msgspec

from mandorvol.protocol.settings import Wording
from mandorvol.study.mistakes import Mistakes
from mandorvol.study.model import Condition, condition_name
from mandorvol.study.schema import Level

MOST_CONDITIONS = 1000
COLOUR = re.compile(r"#([0-9a-fA-F]{3}){1,2}")


def read_level(mistakes: Mistakes, key: str, table: Any, also: list[str] | None = None) -> Level:
    """A level's settings, or with an empty key the study-wide ones."""
    level = mistakes.read(Level, key, table, also or ())
    where = f"{key}.wording".lstrip(".")
    wording = mistakes.read(Wording, where, level.wording)
    for name in ("colour", "background"):
        if not COLOUR.fullmatch(getattr(wording, name)):
            mistakes.add(f"{where}.{name}", 'should be a colour written like "#1f4e8c".')
    for name in ("question", "yes", "partially", "no", "leave", "close"):
        if not getattr(wording, name).strip():
            mistakes.add(f"{where}.{name}", "cannot be empty.")
    given = {name: getattr(wording, name) for name in level.wording if hasattr(wording, name)}
    return msgspec.structs.replace(level, wording=given)


def cross(
    mistakes: Mistakes, folder: Path, base: Level, factors: dict[str, dict[str, Level]]
) -> dict[str, Condition]:
    """Every combination of levels, in the order of the file."""
    count = math.prod(map(len, factors.values()))
    if count > MOST_CONDITIONS:
        mistakes.add("factors", f"make {count:,} conditions; the limit is {MOST_CONDITIONS:,}.")
        return {}
    _refuse_rival_factors(mistakes, factors)
    conditions = {}
    for names in itertools.product(*factors.values()):
        levels = dict(zip(factors, names, strict=True))
        settings = _given(base)
        for factor, level in levels.items():
            settings |= _given(factors[factor][level])
        name = condition_name(list(names))
        if name in conditions:
            mistakes.add("factors", f'two conditions would be named "{name}". Rename a level.')
        wording = {k.removeprefix("wording."): v for k, v in settings.items() if "." in k}
        conditions[name] = Condition(
            name=name,
            levels=levels,
            prompt=settings.get("prompt", "panel"),
            ask_share=settings.get("ask_share", 1.0),
            wording=Wording(**wording),
            engines=settings.get("engines", ["google"]),
            tasks=settings.get("tasks", []),
            task_order=settings.get("task_order", "fixed"),
            minutes=settings.get("minutes"),
            rerank=folder / settings["rerank"] if "rerank" in settings else None,
            directions=settings.get("directions", "directions").lower().removesuffix(".md"),
        )
    return conditions


def _given(level: Level) -> dict[str, Any]:
    """What a level sets. Each piece of wording is a setting of its own."""
    settings = {k: v for k, v in msgspec.structs.asdict(level).items() if v is not None}
    wording = settings.pop("wording")
    return settings | {f"wording.{name}": text for name, text in wording.items()}


def _refuse_rival_factors(mistakes: Mistakes, factors: dict[str, dict[str, Level]]) -> None:
    """If two factors set one thing, one of them silently would not vary."""
    owners: dict[str, str] = {}
    for factor, levels in factors.items():
        for name, level in levels.items():
            for setting in _given(level):
                owner = owners.setdefault(setting, factor)
                if owner != factor:
                    mistakes.add(
                        f"factors.{factor}.{name}.{setting}",
                        f'is also set by the factor "{owner}". Set it in one factor only.',
                    )
