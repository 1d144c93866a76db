import json

import pytest

from mandorvol_ml import stats
from tests.ml.stats.worked_cases import assert_case


@pytest.mark.filterwarnings("error")
def test_every_published_example(shared):
    cases = json.loads((shared / "stats/cases.json").read_text(encoding="utf-8"))
    assert len({case["method"] for case in cases}) == 69
    for case in cases:
        assert_case(vars(getattr(stats, case["method"])(**case["inputs"])), case)
