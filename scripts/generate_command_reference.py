"""Writes docs/commands.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

import click

from mandorvol.cli import main

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
INTRODUCTION = """# Commands

`DIR` is a study folder. `DATA` is a study folder, an export folder or a [table](data-files.md).
Progress goes to standard error. A mistake gets one message and an exit status that is not 0.
The methods of `mandorvol stats` have [a reference of their own](statistics-reference.md).
"""


def sections(group: click.Group, parent: click.Context) -> Iterator[str]:
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        if command is None or name == "stats":
            continue
        context = click.Context(command, parent, info_name=name)
        yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
        if isinstance(command, click.Group):
            yield from sections(command, context)


def reference() -> str:
    top = click.Context(main, info_name="mandorvol", terminal_width=100, **main.context_settings)
    return "\n".join([INTRODUCTION, *sections(main, top)])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
