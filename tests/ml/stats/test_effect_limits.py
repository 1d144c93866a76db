import numpy as np
import pytest
from scipy import stats as scipy_stats

from mandorvol_ml import stats
from tests.ml.stats.test_error_rates import SLACK, rate_of

MEANS = np.array([0, 0, 1.5])
SHARES = np.array([[0.8, 0.2], [0.2, 0.8]]) / 2


def repeated(rng):
    values = (rng.normal(size=(12, 3)) + MEANS).ravel()
    data = {"value": values, "level": [0, 1, 2] * 12, "person": np.repeat(range(12), 3)}
    return stats.anova(data, "value", within=["level"], subject="person")


STUDIES = {
    "ranks": (
        lambda rng: stats.mann_whitney_test(rng.normal(1, 1, 6), rng.normal(0, 1, 9)),
        2 * scipy_stats.norm.cdf(0.5**0.5) - 1,
    ),
    "between": (
        lambda rng: stats.anova_one_way(rng.normal(size=(3, 8)) + MEANS[:, None]),
        MEANS.var() / (MEANS.var() + 1),
    ),
    "within": (repeated, MEANS.var() / (MEANS.var() + 2 / 3)),
    "counts": (
        lambda rng: stats.chi_square_test(rng.multinomial(60, SHARES.ravel()).reshape(2, 2)),
        0.6,
    ),
}


@pytest.mark.parametrize("name", STUDIES)
def test_intervals_of_effect_sizes_cover(name):
    study, truth = STUDIES[name]

    def is_covered(rng):
        result = study(rng)
        low, high = np.ravel(result.effect_low)[0], np.ravel(result.effect_high)[0]
        return low is not None and low <= truth <= high

    assert 0.95 - SLACK <= rate_of(is_covered) < 0.995


def test_the_limits_leave_the_stated_tails():
    result = stats.f_test(24, 4, 50, 50, confidence=0.9)
    shifts = [55 * eta / (1 - eta) for eta in (result.effect_low, result.effect_high)]
    assert scipy_stats.ncf.cdf(6, 4, 50, shifts) == pytest.approx([0.95, 0.05])
    counts = stats.chi_square_test([[10, 20], [30, 15]])
    shifts = [75 * v**2 for v in (counts.effect_low, counts.effect_high)]
    assert scipy_stats.ncx2.cdf(counts.statistic, 1, shifts) == pytest.approx([0.975, 0.025])


def test_one_value_each_gives_wilsons_interval():
    result = stats.mann_whitney_test([2], [1])
    wilson = scipy_stats.binomtest(1, 1).proportion_ci(method="wilson")
    assert (result.effect_low, result.effect_high) == pytest.approx((2 * wilson.low - 1, 1))
    assert "rank-biserial r = 1 (95% CI -0.587 to 1), n = 1 and 1" in str(result)


@pytest.mark.parametrize(
    "result",
    [
        stats.f_test(0, 2, 10, 10),
        stats.f_test(5, 1, 0, 10),
        stats.anova_one_way([[1, 2, 3], [4, 6, 9]], "welch"),
        stats.chi_square_test([[1, 4], [4, 1]]),
    ],
)
def test_no_interval_where_it_would_be_unsound(result):
    assert (result.effect_low, result.effect_high) == (None, None)
    assert "CI" not in str(result)


def test_halves_are_rounded_up_as_by_hand():
    assert "mean was 4.13 " in str(stats.mean_ci([4, 4.25]))
    assert "rate was 6.3% " in str(stats.proportion_ci(1, 16))
