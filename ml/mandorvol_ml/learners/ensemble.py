"""Ensemble: a forest and a logistic regression, blended and calibrated on held-out people."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .base import Learner, Model
from .dealing import deal_training_rows
from .ensemble_forest import Forest
from .ensemble_inputs import Input, input_matrix, learn_inputs
from .schema import Schema
from .table import Table

Floats = NDArray[np.float64]

_FOLDS = 5
_MOST_ROWS_A_TREE = 20_000
_SMOOTHING = 0.01  # no share is taken for certainty
_EVEN_BLEND = np.array([0.5, 0.5])
_ABSENT = -20.0  # the log odds of a class that training never saw


@dataclass(eq=False)
class EnsembleModel(Model):
    inputs: list[Input]
    forest: Forest
    slopes: Floats  # [1 + input, class], intercepts first
    blend: Floats  # the weights of the forest's and the regression's log probabilities

    def predict_proba(self, values: Floats) -> Floats:
        opinions = _opinions(self.forest, self.slopes, input_matrix(self.inputs, values))
        return _softmax(opinions @ self.blend)

    def text(self, schema: Schema) -> str:
        return (
            "Ensemble\n--------\n\n"
            f"{len(self.forest.roots)} extremely randomised trees, weight {self.blend[0]:.2f}\n"
            f"Logistic regression on ranks, weight {self.blend[1]:.2f}\n\n"
            "It is made to predict, and cannot be read. Tree and Rules can.\n"
        )

    def to_data(self) -> dict[str, Any]:
        return {
            "inputs": msgspec.to_builtins(self.inputs),
            "forest": self.forest.to_data(),
            "slopes": self.slopes.tolist(),
            "blend": self.blend.tolist(),
        }


@dataclass(repr=False, eq=False, kw_only=True)
class Ensemble(Learner):
    """The most accurate learner, with calibrated probabilities.

    The training people are dealt into five folds. Leaving out each in turn, scikit-learn fits
    extremely randomised trees and a logistic regression. Their answers for the people left out
    set how much each counts, and so how confident the blend is. All the fits then vote.

    Attributes:
        trees: `-I`. Trees in all.
        seed: `-Q`. Deals the people and grows the trees.
    """

    trees: int = 200
    seed: int = 1

    flags: ClassVar[dict[str, str]] = {"-I": "trees", "-Q": "seed"}

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        return super().fit(X, y, sample_weight, groups=groups)

    def check_options(self) -> None:
        self._require_whole("trees", _FOLDS)
        self._require_whole("seed", 0)

    def train(self, table: Table, rows: ArrayLike | None = None) -> EnsembleModel:
        self.check_options()
        rows, _, fold_of_row = deal_training_rows(table, rows, _FOLDS, self.seed)
        folds = int(fold_of_row.max()) + 1
        inputs = learn_inputs(table.values[rows], table.schema)
        X, y = input_matrix(inputs, table.values[rows]), table.classes[rows]
        weights = table.weights[rows] / table.weights[rows].mean()
        class_count = len(table.schema.classes)
        forests, slopes = [], []
        held_out = np.empty((len(rows), class_count, 2))
        for fold in range(folds):
            test = fold_of_row == fold
            training = ~test if folds > 1 else test
            data = X[training], y[training], weights[training]
            forests.append(_grow(*data, trees=self.trees // folds, seed=self.seed + fold))
            slopes.append(_regress(*data, class_count))
            forest = Forest.from_library(forests[-1:], class_count)
            held_out[test] = _opinions(forest, slopes[-1], X[test])
        forest = Forest.from_library(forests, class_count)
        return EnsembleModel(inputs, forest, np.mean(slopes, axis=0), _blend(held_out, y, weights))

    @classmethod
    def read_model(cls, data: dict[str, Any], schema: Schema) -> EnsembleModel:
        inputs = msgspec.convert(data["inputs"], list[Input])
        width = input_matrix(inputs, np.zeros((1, len(schema.attributes)))).shape[1]
        slopes = np.array(data["slopes"], float).reshape(width + 1, len(schema.classes))
        blend = np.array(data["blend"], float).reshape(2)
        if not (np.isfinite(slopes).all() and np.isfinite(blend).all()):
            raise ValueError("its weights are not all numbers")
        forest = Forest.from_data(data["forest"], width, len(schema.classes))
        return EnsembleModel(inputs, forest, slopes, blend)


def _grow(X: NDArray[Any], y: NDArray[Any], weights: Floats, trees: int, seed: int) -> Any:
    from sklearn.ensemble import ExtraTreesClassifier

    sampled = len(y) > _MOST_ROWS_A_TREE
    forest = ExtraTreesClassifier(
        trees,
        # Ratings are noisy: a leaf must average over many of them.
        min_samples_leaf=max(1, round(min(len(y), _MOST_ROWS_A_TREE) ** 0.5 / 5)),
        max_features=0.5,
        bootstrap=sampled,
        max_samples=_MOST_ROWS_A_TREE if sampled else None,
        random_state=seed,
    )
    return forest.fit(X, y, weights)


def _regress(X: NDArray[Any], y: NDArray[Any], weights: Floats, class_count: int) -> Floats:
    from sklearn.linear_model import LogisticRegression

    present = np.unique(y)
    slopes = np.zeros((X.shape[1] + 1, class_count))
    slopes[0] = _ABSENT
    slopes[0, present] = 0
    if len(present) > 1:
        fitted = LogisticRegression(C=0.1, max_iter=1000).fit(X.astype(float), y, weights)
        # With two classes, scikit-learn gives the second's odds against the first.
        slopes[:, present[-len(fitted.coef_) :]] = np.vstack([fitted.intercept_, fitted.coef_.T])
    return slopes


def _opinions(forest: Forest, slopes: Floats, X: NDArray[np.float32]) -> Floats:
    """[row, class, member]: each member's log probabilities."""
    shares = np.stack([forest.predict_proba(X), _softmax(slopes[0] + X @ slopes[1:])], axis=2)
    return np.log(shares + _SMOOTHING / shares.shape[1])


def _blend(opinions: Floats, y: NDArray[Any], weights: Floats) -> Floats:
    """The members' weights that make the held-out ratings likeliest; with few, nearly even."""
    from scipy.optimize import minimize

    of_truth = opinions[np.arange(len(y)), y]

    def loss(blend: Floats) -> tuple[float, Floats]:
        shares, drift = _softmax(opinions @ blend), blend - _EVEN_BLEND
        value = drift @ drift - weights @ np.log(shares[np.arange(len(y)), y] + 1e-300)
        expected = np.einsum("rc,rcm->rm", shares, opinions)
        return value, 2 * drift + weights @ (expected - of_truth)

    return minimize(loss, _EVEN_BLEND, jac=True, bounds=[(0.01, None)] * 2).x


def _softmax(scores: Floats) -> Floats:
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
