"""Arguments and output that several commands share."""

import json
from pathlib import Path

import click

study_folder = click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
database_option = click.option(
    "--database",
    metavar="URL",
    envvar="MANDORVOL_DATABASE",
    help="A PostgreSQL URL, in place of the study's own SQLite file.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def print_result(as_json: bool, result: object, text: str) -> None:
    """Print a command's result for programs or for people."""
    click.echo(json.dumps(result, ensure_ascii=False, allow_nan=False) if as_json else text)
