"""Comparing levels on something that is no visit, such as an answer or a task's result."""

import pandas as pd

from mandorvol_ml.conditions.comparison import Comparison
from mandorvol_ml.conditions.contrasts import compare_means
from mandorvol_ml.conditions.results import Finding, Measure


def compare_outcome(
    comparison: Comparison, rows: pd.DataFrame, values: pd.Series, measure: Measure
) -> Finding:
    """Each person's mean of `values` in each condition. `rows` gives participants and levels."""
    sample = comparison.sample
    factors = [sample.factor, *sample.others]
    keys = [rows[name].astype("str") for name in ("participant", *factors)]
    means = values.astype(float).groupby(keys).mean().to_dict()
    units = []
    for person, cell in zip(sample.unit_person, sample.unit_cell, strict=True):
        stratum, level = divmod(cell, len(sample.levels))
        units.append((sample.people[person], sample.levels[level], *sample.strata[stratum]))
    found = pd.Series([means.get(unit) for unit in units], dtype=float).to_numpy()
    return compare_means(sample, measure, found, "people with a result")
