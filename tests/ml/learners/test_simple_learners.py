"""ZeroR, OneR and Id3 on examples worked out from their definitions."""

import numpy as np
import pandas as pd
import pytest

from mandorvol_ml import Id3, InputError, OneR, ZeroR, cross_validate
from tests.ml.learners.generated import nominal


def test_zero_r_smooths_weighted_counts():
    learner = ZeroR().fit(pd.DataFrame({"x": [1, 2, 3, 4]}), ["a", "a", "b", None], [1, 1, 5, 9])
    assert str(learner) == "ZeroR predicts class value: b"
    assert learner.predict_proba(pd.DataFrame({"x": [0]})).tolist() == [[3 / 9, 6 / 9]]


def test_one_r_on_a_numeric_attribute():
    X = pd.DataFrame({"dull": [1] * 10, "seconds": [1, 2, 3, 4, 5, 6, 7, 8, 9, np.nan]})
    learner = OneR(min_bucket=3).fit(X, list("nnynyyyyny"))
    assert str(learner) == (
        "seconds:\n\t< 4.5\t-> n\n\t< 8.5\t-> y\n\t>= 8.5\t-> n\n\t?\t-> y\n"
        "(9/10 instances correct)\n"
    )
    asked = pd.DataFrame({"dull": 1, "seconds": [4.4, 4.5, 8.5, np.nan]})
    assert "".join(learner.predict(asked)) == "nyny"


def test_one_r_on_a_nominal_attribute():
    X = pd.DataFrame({"exit": nominal([0, 0, 1, 1, 1], ["back", "link", "typed"])})
    learner = OneR().fit(X, list("nnyyn"))
    assert str(learner) == (
        "exit:\n\tback\t-> n\n\tlink\t-> y\n\ttyped\t-> n\n(4/5 instances correct)\n"
    )
    assert "".join(learner.predict(pd.DataFrame({"exit": ["link", "new", None]}))) == "ynn"


def test_id3_leaves_rows_at_an_empty_leaf_unclassified():
    X = pd.DataFrame(
        {
            "exit": nominal([0, 0, 0, 1, 1, 1], ["back", "link", "typed"]),
            "long": [False, False, True, False, False, True],
        }
    )
    learner = Id3().fit(X, list("nnyyyy"))
    assert str(learner) == (
        "Id3\n\n\nexit = back\n|  long = False: n\n|  long = True: y\n"
        "exit = link: y\nexit = typed: null"
    )
    asked = pd.DataFrame({"exit": ["typed", "link"], "long": True})
    assert learner.predict_proba(asked).tolist() == [[0, 0], [0, 1]]
    assert learner.score(asked, ["n", "y"]) == 0.5
    result = cross_validate(Id3(), X, list("nnyyyy"), test=(asked, ["n", "y"]))
    assert (result.accuracy, result.unclassified) == (50, 1)


@pytest.mark.parametrize(
    ("column", "cause"), [([1.5, 2.5], "'x' is numeric"), (["a", None], "'x' has missing values")]
)
def test_id3_names_the_column_that_it_cannot_take(column, cause):
    with pytest.raises(InputError, match=cause):
        Id3().fit(pd.DataFrame({"x": column}), ["n", "y"])
