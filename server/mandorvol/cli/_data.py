"""The DATA argument with its role options, and the options of commands that compute for long."""

from __future__ import annotations

import atexit
import functools
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mandorvol.cli._options import database_option
from mandorvol.errors import UserError

if TYPE_CHECKING:
    from mandorvol_ml.data import Dataset, StudyTables

Command = Callable[..., Any]

_ONE_COLUMN = {
    "target": "The class to predict.  [default: feedback_option, or the last column]",
    "group": "The column that names people.  [default: participant]",
    "dwell": "The column of dwell times.",
    "time": "The column of dates or times.",
}
_MANY_COLUMNS = {
    "ignore": "Leave this column out.",
    "feature": "Learn from this column, though it looks like an id, a date or text.",
    "nominal": "This column's numbers are labels.",
    "factors": "This column is a factor of the design.",
}
_CONNECT_SECONDS = 10
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@dataclass(frozen=True)
class DataSource:
    """What the command line says of the data."""

    path: Path
    roles: dict[str, Any]
    pilots: bool = False
    database: str | None = None


def _split_labels(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    return [label.strip() for label in given[0].split(",")] if len(given) == 1 else given


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Searching the libraries' own objects for garbage, at import and exit, slows a short run."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def data_options(command: Command) -> Command:
    """Add DATA and the role options, which reach the command as one `data: DataSource`."""

    @functools.wraps(command)
    def gather(*, data: Path, pilots: bool, database: str | None, **rest: Any) -> Any:
        roles = {
            name: rest.pop(name) for name in (*_ONE_COLUMN, *_MANY_COLUMNS, "classes", "sheet")
        }
        with _seldom_collecting():
            return command(data=DataSource(data, roles, pilots, database), **rest)

    options = [
        click.argument("data", type=click.Path(exists=True, path_type=Path)),
        *(click.option(f"--{n}", metavar="COLUMN", help=text) for n, text in _ONE_COLUMN.items()),
        *(
            click.option(
                f"--{name.removesuffix('s')}",
                name,
                metavar="COLUMN",
                multiple=True,
                help=f"{text} May be repeated.",
            )
            for name, text in _MANY_COLUMNS.items()
        ),
        click.option(
            "--classes",
            metavar="A,B,C",
            multiple=True,
            callback=_split_labels,
            help="The class's labels in order, the best rating first.",
        ),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
        click.option("--pilots", is_flag=True, help="Use a study's pilot participants."),
        database_option,
    ]
    return functools.reduce(lambda done, add: add(done), reversed(options), gather)


def load_dataset(data: DataSource, *, quiet: bool = False, **overrides: Any) -> Dataset:
    """Read the data, and say on standard error which role each column got."""
    from mandorvol_ml.data import read_dataset

    source: Path | StudyTables = data.path
    if (data.path / "study.toml").is_file():
        from mandorvol.tables import read_tables

        source = read_tables(data.path, "pilot" if data.pilots else None, data.database)
    elif data.pilots:
        raise UserError(f"--pilots needs a study folder, and {data.path} is none.")
    dataset = read_dataset(source, **data.roles | overrides)
    if not quiet:
        click.echo(f"{data.path}: {dataset.describe()}\n", err=True)
    return dataset


def fold_options(runs: int = 10, folds: int = 10) -> Callable[[Command], Command]:
    """Add `by`, `runs` and `folds`, with these defaults."""
    by = click.option(
        "--folds-by",
        "by",
        type=click.Choice(["participant", "row", "time"]),
        help="Hold out people, rows as Weka does, or later stretches of time.  "
        "[default: participant, where the data names people]",
    )
    run_count, fold_count = (
        click.option(name, type=click.IntRange(1, 1000), default=n, show_default=True, help=text)
        for name, n, text in (
            ("--runs", runs, "How often the folds are dealt anew."),
            ("--folds", folds, "Folds in each run."),
        )
    )
    return lambda command: by(run_count(fold_count(command)))


def parallel_options(command: Command) -> Command:
    """Add `jobs` and `cluster`, for `workers`."""
    jobs = click.option(
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Threads to use.  [default: one for each core]",
    )
    cluster = click.option(
        "--cluster", metavar="ADDRESS", help="Run on the Dask scheduler at this address."
    )
    return jobs(cluster(command))


@contextmanager
def workers(jobs: int | None, cluster: str | None) -> Iterator[int]:
    """Give the `n_jobs` to use. With a cluster, joblib sends the work there meanwhile."""
    if cluster is None:
        yield jobs or -1
        return
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise UserError('--cluster needs Dask: pip install "mandorvol[cluster]"') from None
    try:
        client = Client(cluster, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {cluster}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise UserError(f"The Dask scheduler at {cluster} has no workers.") from None
        with joblib.parallel_config(backend="dask"):
            yield -1


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Give a `progress(done, total)` that draws a bar on a terminal, or logs each quarter."""
    if not sys.stderr.isatty():
        logged = 0

        def log(done: int, total: int) -> None:
            nonlocal logged
            quarters = 4 * done // max(total, 1)
            if quarters > logged:
                click.echo(f"{title}: {25 * quarters}%", err=True)
            logged = quarters

        yield log
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
