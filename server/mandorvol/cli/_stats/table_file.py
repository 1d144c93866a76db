"""Reads the file whose columns a method takes, and keeps the rows that are asked for."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mandorvol.errors import UserError
from mandorvol_ml import data, stats

if TYPE_CHECKING:
    import pandas as pd

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def file_options() -> list[click.Parameter]:
    return [
        click.Option(
            ["--where"],
            multiple=True,
            metavar="COLUMN=VALUE",
            help="Keep only these rows. Repeat it for another column or another value.",
        ),
        click.Option(
            ["--group", "--participant"],
            metavar="COLUMN",
            help="The column that identifies people, if its name does not show that.",
        ),
        click.Option(["--one-row-each"], is_flag=True, help="Every row is a different person."),
        click.Option(["--sheet"], metavar="NAME", help="The sheet of a workbook."),
        click.Option(
            ["--nominal"], multiple=True, metavar="COLUMN", help="Read this column as labels."
        ),
    ]


def read_rows(
    path: Path, where: tuple[str, ...], sheet: str | None, nominal: tuple[str, ...]
) -> pd.DataFrame:
    table = data.read_table(path, sheet=sheet, text=nominal)
    if "weights" in table.attrs:
        raise UserError(f"{path} weights its rows, and these methods count each row once.")
    table = _without_excluded(table, path)
    wanted: dict[str, list[str]] = {}
    for condition in where:
        name, equals, value = condition.partition("=")
        if not equals:
            raise UserError(f"--where takes COLUMN=VALUE, not {condition!r}.")
        wanted.setdefault(stats.column_name(table, name), []).append(value.strip())
    for name, values in wanted.items():
        table = table[sum(stats.holds(table[name], value) for value in values) > 0]
    return table


def _without_excluded(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """An export keeps excluded people in every table, and flags them in one."""
    if "participant" not in table or not data.is_export(path.parent):
        return table
    places = data.read_manifest(path.parent).get("tables", {})
    if path.name not in {place["file"] for place in places.values()}:
        return table
    place = places["participants"]
    source = path.with_name(Path(place["file"]).name)
    people = data.read_table(source, sheet=place.get("sheets", [None])[0])
    flags = people[stats.column_name(people, "excluded")].astype("str").str.lower()
    if not flags.isin(["true", "false"]).all():
        raise UserError(f"{source} must say true or false for everybody in its column excluded.")
    excluded = table["participant"].isin(people["participant"][flags == "true"])
    if count := table["participant"][excluded].nunique():
        click.echo(f"Excluded participants are left out: {count}.", err=True)
    return table[~excluded]
