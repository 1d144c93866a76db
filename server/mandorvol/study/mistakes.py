"""Reads TOML tables into their classes, and collects every mistake in a researcher's words."""

import difflib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from mandorvol.errors import UserError
from mandorvol.study.schema import Level, Outline

T = TypeVar("T", bound=msgspec.Struct)


class Mistake(NamedTuple):
    file: str
    key: str
    problem: str

    def __str__(self) -> str:
        return ": ".join(part for part in self if part)


class StudyError(UserError):
    """A study's files have mistakes, all of which are listed."""

    def __init__(self, mistakes: list[Mistake]) -> None:
        super().__init__(mistakes)
        self.mistakes = mistakes

    def __str__(self) -> str:
        return "\n".join(map(str, self.mistakes))


class Mistakes:
    """The mistakes found so far in one study file."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.found: list[Mistake] = []

    def add(self, key: str, problem: str, file: Path | None = None) -> None:
        mistake = Mistake(str(file or self.file), key, problem)
        if mistake not in self.found:
            self.found.append(mistake)

    def raise_if_any(self) -> None:
        if self.found:
            raise StudyError(self.found)

    def known(self, key: str, name: str, choices: Collection[str], what: str) -> bool:
        """Whether `name` is one of the choices. If it is not, that is a mistake."""
        if name not in choices:
            self.add(key, f'there is no {what} "{name}". {suggest(name, choices)}')
        return name in choices

    def table(self, key: str, value: Any) -> dict[str, Any]:
        if isinstance(value, dict):
            return value
        self.add(key, f"should be a table, with its settings under the line [{key}].")
        return {}

    def read(self, kind: type[T], key: str, value: Any, also: Collection[str] = ()) -> T:
        """The table as a `kind`, with its faulty keys left out. `also` are keys read elsewhere."""
        fields = {field.name: field for field in msgspec.structs.fields(kind)}
        table = self.table(key, value)
        values: dict[str, Any] = {}
        for name, given in table.items():
            path = f"{key}.{name}".lstrip(".")
            if name in fields:
                try:
                    values[name] = msgspec.convert(given, fields[name].type)
                except msgspec.ValidationError:
                    self.add(path, _mismatch(given, inspect.type_info(fields[name].type)))
            elif key and name in (*Outline.__struct_fields__, *Level.__struct_fields__):
                self.add(path, "belongs at the top of the file, above the first [heading].")
            elif name not in also:
                self.add(path, f"unknown key. {suggest(name, [*fields, *also])}")
        for name, field in fields.items():
            if field.required and name not in values:
                values[name] = ""
                misspelt = difflib.get_close_matches(name, [given.lower() for given in table])
                if isinstance(value, dict) and not misspelt:
                    self.add(f"{key}.{name}".lstrip("."), f'is missing. Add {name} = "...".')
        return kind(**values)


def suggest(name: str, choices: Collection[str]) -> str:
    """A sentence with the likely meaning of a name, or else with all that it could be."""
    spellings = {choice.lower(): choice for choice in choices}
    plain = re.sub(r"[\s-]+", "_", name.lower())
    if close := difflib.get_close_matches(plain, spellings, n=1, cutoff=0.65):
        return f'Did you mean "{spellings[close[0]]}"?'
    return f"Choose from: {', '.join(choices)}." if choices else "None is defined."


def _mismatch(given: Any, wanted: inspect.Type) -> str:
    options = wanted.types if isinstance(wanted, inspect.UnionType) else (wanted,)
    for option in options:
        if isinstance(option, inspect.LiteralType):
            return f"cannot be {_show(given)}. {suggest(str(given), list(map(str, option.values)))}"
    words = [_describe(option) for option in options if not isinstance(option, inspect.NoneType)]
    return f"should be {' or '.join(words)}, but is {_show(given)}."


def _show(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _describe(wanted: inspect.Type) -> str:
    match wanted:
        case inspect.IntType() | inspect.FloatType():
            noun = "a whole number" if isinstance(wanted, inspect.IntType) else "a number"
            bounds = {"at least": wanted.ge, "above": wanted.gt, "at most": wanted.le}
            limits = [f"{word} {bound:,}" for word, bound in bounds.items() if bound is not None]
            return f"{noun} ({', '.join([*limits, 'without quotes'])})"
        case inspect.BoolType():
            return "true or false (without quotes)"
        case inspect.StrType(pattern=str()):
            return "written as the manual's page on distributing the extension shows"
        case inspect.StrType():
            return "some text in quotes"
        case inspect.TupleType(item_types=(inspect.StrType(), _)):
            return 'two texts, such as ["Not at all", "Very much"]'
        case inspect.TupleType():
            return "the lowest and the highest number, such as [1, 7]"
        case inspect.ListType():
            return 'a list, such as ["first", "second"]'
    return 'a table, such as { key = "value" }'
