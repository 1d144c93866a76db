"""Orders results by a level's `rerank`: a ranking made beforehand, or a saved model."""

import threading
import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from mandorvol.store import Kind
from mandorvol.study import Condition
from mandorvol.study.engines import LIBRARY
from mandorvol.study.mistakes import Mistakes
from mandorvol_ml.errors import InputError

if TYPE_CHECKING:
    from mandorvol_ml.prediction import Ranking

RELEARN_SECONDS = 60

_learning = threading.Lock()


def ranking_in(path: Path, folder: Path, kind: Kind, database: str | None) -> "Ranking":
    """A model ranks by what it predicts for the study's own visits so far, of people of a kind."""
    changed = path.stat().st_mtime_ns
    if ranking := _frozen(path, changed):
        return ranking
    with _learning:
        return _learnt(path, folder, kind, database, changed, time.monotonic() // RELEARN_SECONDS)


def check_rerank(mistakes: Mistakes, condition: Condition) -> None:
    path = condition.rerank
    if path is None:
        return
    if not path.is_file():
        mistakes.add("rerank", f"there is no file {path}.")
        return
    try:
        if not _frozen(path, path.stat().st_mtime_ns):
            _try_model(path)
    except InputError as problem:
        mistakes.add("rerank", str(problem))
    if LIBRARY not in condition.engines:
        mistakes.add(
            "rerank", f'orders only the library, which "{condition.name}" does not search.'
        )


def _try_model(path: Path) -> None:
    """A model trained on other columns or classes would fail at a participant's first search."""
    import pandas as pd

    from mandorvol_ml.data import VISIT_COLUMNS
    from mandorvol_ml.learners import load_model
    from mandorvol_ml.prediction import Judge

    Judge(load_model(path)).expected(pd.DataFrame(columns=list(VISIT_COLUMNS)))


@lru_cache(maxsize=16)
def _frozen(path: Path, _changed: int) -> "Ranking | None":
    from mandorvol_ml.prediction import is_ranking, load_ranking

    return load_ranking(path) if is_ranking(path) else None


@lru_cache(maxsize=16)
def _learnt(
    path: Path, folder: Path, kind: Kind, database: str | None, _changed: int, _minute: float
) -> "Ranking":
    from mandorvol.tables import read_tables
    from mandorvol_ml.learners import load_model
    from mandorvol_ml.prediction import learn_ranking

    return learn_ranking(load_model(path), read_tables(folder, kind, database))
