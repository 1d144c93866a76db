"""`mandorvol predict`: score visits with a saved model, and say what to act on."""

from __future__ import annotations

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from mandorvol.cli._data import DataSource, _split_labels, load_dataset
from mandorvol.cli._options import database_option, json_option, print_result
from mandorvol.cli._predictions import predictions_text
from mandorvol.errors import UserError
from mandorvol_ml.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from mandorvol_ml.data import StudyTables
    from mandorvol_ml.learners import Learner

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("predict")
@click.argument(
    "model_path", metavar="MODEL", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=_FILE, help="Write the scored visits, as .csv, .xlsx or .parquet.")
@click.option("--failing", type=_FILE, help="Write every failing query, likewise.")
@click.option("--misplaced", type=_FILE, help="Write every result that should move, likewise.")
@click.option("--ranking", type=_FILE, help="Write a ranking, for a study's `rerank`.")
@click.option("--unrated", is_flag=True, help="Score only the visits that have no rating.")
@click.option(
    "--top", type=click.IntRange(min=1), default=10, show_default=True, help="Lines of each list."
)
@click.option("--query", metavar="COLUMN", help="A table's queries.  [default: query]")
@click.option("--group", metavar="COLUMN", help="A table's people.  [default: participant]")
@click.option("--target", metavar="COLUMN", help="A table's ratings, if it has any.")
@click.option(
    "--classes",
    metavar="A,B,C",
    multiple=True,
    callback=_split_labels,
    help="The model's labels, the best first, if they are not Mandorvol's.",
)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--pilots", is_flag=True, help="Use a study's pilot participants.")
@database_option
@json_option
def command(
    model_path: Path,
    data: Path,
    out: Path | None,
    failing: Path | None,
    misplaced: Path | None,
    ranking: Path | None,
    unrated: bool,
    top: int,
    query: str | None,
    group: str | None,
    target: str | None,
    classes: list[str],
    sheet: str | None,
    pilots: bool,
    database: str | None,
    as_json: bool,
) -> None:
    """Predict the rating of each visit in DATA, and list failing queries and misplaced results.

    MODEL comes from `mandorvol train --save`. DATA is a study folder, an export folder, or a
    table (ARFF, CSV, TSV, xlsx, Parquet), which needs no ratings.
    """
    import numpy as np

    from mandorvol_ml import prediction
    from mandorvol_ml.learners import load_model

    _check_outputs([model_path, data], out, failing, misplaced, ranking)
    model = load_model(model_path)
    visits, study = _read(DataSource(data, {}, pilots, database), sheet)
    target = _rating_column(visits, model, target)
    no_rating = visits[target].isna().to_numpy() if target else np.ones(len(visits), bool)
    chosen = visits[no_rating] if unrated else visits
    scores = prediction.score_visits(model, chosen)
    scored = chosen.drop(columns=scores.columns, errors="ignore").join(scores)

    lists, no_lists = {}, None
    try:
        tables = study or prediction.as_study(visits, query=query, group=group, target=target)
        if len(tables.searches) and tables.searches["query"].isna().all():
            raise InputError("The data hold no queries.")
        judge = prediction.Judge(model, classes)
        lists["failing"] = prediction.failing_searches(tables, judge)
        lists["misplaced"] = prediction.misplaced_results(tables, judge)
    except InputError as error:
        if failing or misplaced or ranking or query or classes:
            raise
        lists, no_lists = {}, f"No queries or results are listed. {error}"

    for path, frame in (
        (out, scored),
        (failing, lists.get("failing")),
        (misplaced, lists.get("misplaced")),
    ):
        if path and frame is not None:
            _write(frame, path)
    if ranking:
        prediction.save_ranking(prediction.learn_ranking(judge, tables), ranking)
    summary = {
        "learner": model.spec,
        "kind": study and study.design.kind,
        "rows": len(scored),
        "unrated": int(no_rating.sum()),
        "predicted": scores["predicted"].value_counts(sort=False).to_dict(),
        "note": no_lists,
    }
    shown = None if out else scores
    result = summary | _records(scores=shown, **lists) if as_json else None
    print_result(as_json, result, predictions_text(summary, shown, lists, top))
    for path in filter(None, (out, failing, misplaced, ranking)):
        click.echo(f"Wrote {path}", err=True)


def _check_outputs(inputs: list[Path], *outputs: Path | None) -> None:
    """The last output is the ranking. Everything is refused before anything is written."""
    from mandorvol.tables.export.formats import TABLE_FILES
    from mandorvol_ml.data import is_export
    from mandorvol_ml.prediction import is_ranking

    *tables, ranking = outputs
    paths = [path for path in outputs if path]
    if len({path.resolve() for path in (*inputs, *paths)}) < len(inputs) + len(paths):
        raise UserError("The model, the data and each output need a file of their own.")
    for path in paths:
        if not path.parent.is_dir():
            raise UserError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and is_export(path.parent):
            raise UserError(
                f"{path} lies in an export and would be overwritten. Choose another name."
            )
    for path in filter(None, tables):
        if path.suffix[1:].lower() not in TABLE_FILES:
            raise UserError(f"Cannot write {path}: its name must end in .csv, .xlsx or .parquet.")
    if ranking and ranking.exists() and not is_ranking(ranking):
        raise UserError(f"{ranking} exists and is not a ranking. Choose another name.")


def _read(source: DataSource, sheet: str | None) -> tuple[pd.DataFrame, StudyTables | None]:
    """A table is read without roles, since it need not have a class."""
    from mandorvol_ml.data import read_table

    if source.path.is_dir() or source.pilots:
        dataset = load_dataset(source, quiet=True)
        return dataset.table, dataset.study
    return read_table(source.path, sheet=sheet), None


def _rating_column(visits: pd.DataFrame, model: Learner, asked: str | None) -> str | None:
    """Unless it is named or is ours, the last column, if that holds only the model's labels."""
    from mandorvol_ml.data import as_labels, find_column

    if asked:
        return find_column(asked, visits.columns)
    if "feedback_option" in visits:
        return "feedback_option"
    last = visits.columns[-1]
    labels = set(as_labels(visits[last]).dropna().unique())
    ours = labels <= set(map(str, model.schema_.classes)) and last not in model.schema_.names
    return last if ours else None


def _write(frame: pd.DataFrame, path: Path) -> None:
    """With the export's writers, which keep text from running as a formula."""
    from mandorvol.tables.export.cells import to_arrow
    from mandorvol.tables.export.formats import TABLE_FILES
    from mandorvol_ml.data import Column

    def column(name: str, cells: pd.Series) -> Column:
        kinds: dict[str, Any] = {"b": "boolean", "i": "integer", "f": "number", "M": "datetime"}
        return Column(name, kinds.get(cells.dtype.kind, "text"), "outcome", "")

    columns = [column(str(name), cells) for name, cells in frame.items()]
    frame = frame.astype({each.name: "str" for each in columns if each.type == "text"})
    for name in (each.name for each in columns if each.type == "datetime"):
        frame[name] = frame[name].dt.as_unit("ms")
    with TemporaryDirectory(dir=path.parent) as scratch:
        # A workbook's sheet takes the file's name, and not every name suits a sheet.
        draft = Path(scratch, f"predictions{path.suffix}")
        file = TABLE_FILES[path.suffix[1:].lower()](draft, columns)
        file.write(to_arrow(frame, columns))
        file.close()
        draft.replace(path)


def _records(**frames: pd.DataFrame | None) -> dict[str, Any]:
    return {
        name: json.loads(frame.to_json(orient="records", double_precision=15))
        for name, frame in frames.items()
        if frame is not None
    }
