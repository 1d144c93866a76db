"""Our learners give real Weka's models. MANDORVOL_WEKA_TABLES=3000 tries more tables."""

import os

import pytest

from mandorvol_ml.learners import encode, parse_learner
from tests.ml.learners.generated import odd_table, thesis_shaped, write_arff
from tests.ml.learners.weka import (
    DEBIAN_EXAMPLES,
    DEBIAN_JAR,
    as_weka_read_it,
    ask_weka,
    assert_same_model,
    job,
)

TABLES = int(os.environ.get("MANDORVOL_WEKA_TABLES", "300"))
SPECS = [
    "J48",
    "J48 -C 0.05 -M 1",
    "J48 -B -A",
    "J48 -U",
    "J48 -U -O -J -M 1",
    "J48 -S -C 0.1",
    "J48 -J -M 5 -C 0.45",
    "J48 -B -O -C 0.6",
    "ZeroR",
    "OneR",
    "OneR -B 2",
]
REDUCED_ERROR_SPECS = ["J48 -R", "J48 -R -N 5 -Q 7 -B -A -M 1"]  # -R fails in Weka 3.9.7
VERSIONS = [("3.9.7", SPECS), ("3.9.6", REDUCED_ERROR_SPECS)]
SHARED_EXAMPLES = "weka-breast-cancer weka-labor weka-weather.nominal scipy-iris openml-penguins"
EXAMPLES = "contact-lenses credit-g diabetes glass ionosphere segment-challenge soybean unbalanced"
EXAMPLES += " vote weather.numeric"


def weka_takes(spec, X, y, weights):
    """Weka's OneR refuses weights, and numeric columns that have no value."""
    if not spec.startswith("OneR"):
        return True
    unweighted = weights is None or set(weights) == {1}
    return unweighted and not X[y.notna()].select_dtypes("number").isna().all().any()


def compare(shared, version, specs, tables):
    cases = [(path, spec) for path in tables for spec in specs if weka_takes(spec, *tables[path])]
    answers = ask_weka(shared, [job("tree", *case) for case in cases], version)
    encoded = {path: encode(X, y, None, weights) for path, (X, y, weights) in tables.items()}
    for (path, spec), answer in zip(cases, answers, strict=True):
        learner = parse_learner(spec).fit_table(encoded[path])
        assert_same_model(learner, tables[path][0], answer, f"{spec} on {path}")


def written(folder, tables):
    return {write_arff(folder / f"{n}.arff", *table): table for n, table in enumerate(tables)}


def read_by_weka(shared, paths):
    answers = ask_weka(shared, [{"cmd": "read", "file": path} for path in paths])
    return dict(zip(paths, map(as_weka_read_it, answers), strict=True))


@pytest.mark.parametrize(("version", "specs"), VERSIONS, ids=["3.9.7", "3.9.6"])
def test_generated_tables(shared, tmp_path, version, specs):
    compare(shared, version, specs, written(tmp_path, map(odd_table, range(TABLES))))


def test_large_tables_shaped_like_the_thesis(shared, tmp_path):
    shapes = [(360, 0.1), (2_000, 0), (2_000, 0.4), (12_000, 0.1)]
    tables = [(*thesis_shaped(rows, missing=missing), None) for rows, missing in shapes]
    compare(shared, "3.9.7", ["J48", "J48 -B -J -C 0.1"], written(tmp_path, tables))


@pytest.mark.parametrize(("version", "specs"), VERSIONS, ids=["3.9.7", "3.9.6"])
def test_wekas_examples(shared, version, specs):
    paths = [shared / "data" / "arff" / f"{name}.arff" for name in SHARED_EXAMPLES.split()]
    compare(shared, version, specs, read_by_weka(shared, paths))


@pytest.mark.skipif(not DEBIAN_EXAMPLES.is_dir(), reason="Debian's weka package is not installed")
def test_wekas_further_examples(shared):
    paths = [DEBIAN_EXAMPLES / f"{name}.arff" for name in EXAMPLES.split()]
    compare(shared, "3.9.6", SPECS + REDUCED_ERROR_SPECS, read_by_weka(shared, paths))


@pytest.mark.skipif(not DEBIAN_JAR.is_file(), reason="Id3 needs Debian's weka package")
def test_id3(shared, tmp_path):
    tables = written(tmp_path, (odd_table(seed, only_nominal=True) for seed in range(TABLES)))
    tables |= read_by_weka(shared, [DEBIAN_EXAMPLES / "contact-lenses.arff"])
    compare(shared, DEBIAN_JAR, ["Id3"], tables)
