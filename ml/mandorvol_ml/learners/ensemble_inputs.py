"""Attributes as the complete, evenly scaled numbers that library models need."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .schema import Schema

_QUANTILES = np.linspace(0, 1, 33)
_MOST_LABELS = 30


@dataclass(frozen=True)
class Input:
    """A number becomes its rank, so that a long tail does not swamp the rest. A nominal
    attribute becomes a flag for each common label. Missing values get a flag of their own."""

    nominal: bool
    values: list[float]  # quantiles, or the places of labels
    ranks: list[float]
    may_be_missing: bool

    @classmethod
    def learn(cls, column: NDArray[np.float64], nominal: bool) -> Self:
        known = column[~np.isnan(column)]
        gaps = 0 < len(known) < len(column)
        if nominal or not len(known):
            places, counts = np.unique(known, return_counts=True)
            return cls(
                True, places[np.argsort(-counts, kind="stable")[:_MOST_LABELS]].tolist(), [], gaps
            )
        values, index = np.unique(
            np.quantile(known, _QUANTILES, method="nearest"), return_inverse=True
        )
        ranks = np.bincount(index, _QUANTILES) / np.bincount(index)
        return cls(False, values.tolist(), ranks.tolist(), gaps)

    def columns(self, column: NDArray[np.float64]) -> list[NDArray[Any]]:
        flags = [np.isnan(column)] * self.may_be_missing
        if self.nominal:
            return [*(column == place for place in self.values), *flags]
        return [np.nan_to_num(2 * np.interp(column, self.values, self.ranks) - 1), *flags]


def learn_inputs(values: NDArray[np.float64], schema: Schema) -> list[Input]:
    return [
        Input.learn(column, attribute.labels is not None)
        for column, attribute in zip(values.T, schema.attributes, strict=True)
    ]


def input_matrix(inputs: list[Input], values: NDArray[np.float64]) -> NDArray[np.float32]:
    columns = [
        np.asarray(made, np.float32)
        for each, column in zip(inputs, values.T, strict=True)
        for made in each.columns(column)
    ]
    return np.column_stack(columns or [np.zeros(len(values), np.float32)])
