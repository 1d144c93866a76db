#!/usr/bin/env python3
"""Ensemble beside scikit-learn's default random forest on real ratings, with people held out.

The ratings are in ../shared/data/clicks, which may not be redistributed. By default there is one
run of ten folds; --full makes ten.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, roc_auc_score

from mandorvol_ml import Ensemble, read_dataset
from mandorvol_ml.data import Dataset
from mandorvol_ml.experiments import encode_dataset, make_folds

CLICKS = Path(__file__).resolve().parents[3] / "shared" / "data" / "clicks"
BINS = 10


def ensemble(data: Dataset, train: np.ndarray, test: np.ndarray) -> Any:
    model = Ensemble().fit(data.X.iloc[train], data.y.iloc[train], groups=data.groups.iloc[train])
    return model.predict_proba(data.X.iloc[test])


def forest(data: Dataset, train: np.ndarray, test: np.ndarray) -> Any:
    X = pd.get_dummies(data.X)
    model = RandomForestClassifier(random_state=0).fit(X.iloc[train], data.y.iloc[train])
    return model.predict_proba(X.iloc[test])


def calibration_error(shares: np.ndarray, truth: np.ndarray) -> float:
    """The mean gap between probability and frequency, over each class and ten bins."""
    gaps = 0.0
    for place, column in enumerate(shares.T):
        bins = np.minimum((column * BINS).astype(int), BINS - 1)
        gaps += np.abs(np.bincount(bins, column - (truth == place))).sum()
    return gaps / shares.size


def measure(predict: Callable[..., Any], data: Dataset, runs: int) -> str:
    truth = np.unique(data.y.astype(str), return_inverse=True)[1]
    folds = list(make_folds(encode_dataset(data), runs=runs))
    predict(data, *folds[0])
    started = time.process_time()
    shares = [predict(data, train, test) for train, test in folds]
    seconds = (time.process_time() - started) / len(folds)
    truths = [truth[test] for _, test in folds]
    macro, weighted = (
        np.mean(
            [
                roc_auc_score(y, p, multi_class="ovr", average=average)
                for y, p in zip(truths, shares, strict=True)
            ]
        )
        for average in ("macro", "weighted")
    )
    p, y = np.concatenate(shares), np.concatenate(truths)
    return (
        f"{100 * np.mean(p.argmax(axis=1) == y):.1f} | {weighted:.3f} | {macro:.3f} | "
        f"{log_loss(y, p):.3f} | {calibration_error(p, y):.3f} | {seconds:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    runs = 10 if parser.parse_args().full else 1
    if not CLICKS.is_dir():
        sys.exit(f"The ratings in {CLICKS} are absent.")
    print("| Data | Learner | Accuracy % | AUC | Macro AUC | Log loss | Miscalibration | CPU s |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for path in sorted(CLICKS.glob("*.csv")):
        data = read_dataset(path)
        for name, predict in ("Ensemble", ensemble), ("Random forest", forest):
            print(f"| {path.stem} | {name} | {measure(predict, data, runs)} |", flush=True)


if __name__ == "__main__":
    main()
