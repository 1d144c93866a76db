"""The `mandorvol` command. Each public module here defines one subcommand, named `command`.

`--help` imports them all, so they import heavy libraries inside their functions.
"""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from mandorvol.errors import UserError
from mandorvol_ml.errors import InputError


class Commands(click.Group):
    """Loads a subcommand on demand, and shows users' mistakes as messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UserError, InputError) as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mandorvol")
def main() -> None:
    """Run and analyse search-satisfaction studies. Start with `mandorvol init my-study`."""
    # Labels may be in any script, whatever the locale.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
