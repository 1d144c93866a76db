"""Orders results by a level's `rerank`: a ranking made beforehand, or a saved model."""

import threading
import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import mandorvol_ml.prediction as prediction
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
            from mandorvol_ml.learners import load_model

            load_model(path)
    except InputError as problem:
        mistakes.add("rerank", str(problem))
    if LIBRARY not in condition.engines:
        mistakes.add(
            "rerank", f'orders only the library, which "{condition.name}" does not search.'
        )


@lru_cache(maxsize=16)
def _frozen(path: Path, _changed: int) -> "Ranking | None":
    return prediction.load_ranking(path) if prediction.is_ranking(path) else None


@lru_cache(maxsize=16)
def _learnt(
    path: Path, folder: Path, kind: Kind, database: str | None, _changed: int, _minute: float
) -> "Ranking":
    from mandorvol.tables import read_tables
    from mandorvol_ml.learners import load_model

    return prediction.learn_ranking(load_model(path), read_tables(folder, kind, database))
