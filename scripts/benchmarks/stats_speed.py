"""Times each statistical method beside pingouin's, and the start of the `stats` command.

The data are simulated. Both sides get the same NumPy arrays, or each the layout that it asks for,
built beforehand. The target is at most half of pingouin's time. Needs `pip install pingouin`.
"""

import argparse
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pingouin as pg

from mandorvol_ml import stats

Call = Callable[[], Any]

# pingouin holds every pair of values in memory for these, so they are compared on 2,000.
ALL_PAIRS = ("mann_whitney_test", "wilcoxon_test")

# Each command, and the libraries that its method needs.
COMMANDS = {
    "stats latin-square A B C": "random",
    "stats paired-t-test 1,2,4 3,5,4": "scipy.special",
    "stats proportion-ci 7 10": "statsmodels.stats.proportion",
}


def contests(n: int, as_lists: bool) -> dict[str, tuple[Call, Call]]:
    rng = np.random.default_rng(0)
    given: Callable[[Any], Any] = np.ndarray.tolist if as_lists else np.asarray
    a, b, p = given(rng.normal(size=n)), given(rng.normal(size=n)), given(rng.random(n))
    row = np.arange(n)
    long = pd.DataFrame({"y": a, "level": row % 4, "person": row // 4, "group": row // 4 % 2})
    long = long.assign(u=row % 2, v=row // 2 % 2, yes=rng.integers(2, size=n))
    long["again"] = rng.integers(2, size=n)
    wide = pd.DataFrame(np.reshape(a, (-1, 4)))
    rows, groups = given(wide.to_numpy()), given(wide.to_numpy().T.copy())
    yes, again = given(long["yes"].to_numpy()), given(long["again"].to_numpy())
    # fmt: off
    return {
        "mean_test": (lambda: stats.mean_test(a, 0), lambda: pg.ttest(a, 0)),
        "paired_t_test": (lambda: stats.paired_t_test(a, b), lambda: pg.ttest(a, b, paired=True)),
        "two_sample_t_test": (
            lambda: stats.two_sample_t_test(a, b), lambda: pg.ttest(a, b, correction=True)),
        "equivalence_test": (lambda: stats.equivalence_test(a, b, 1), lambda: pg.tost(a, b, 1)),
        "mcnemar_test": (
            lambda: stats.mcnemar_test(yes, again), lambda: pg.chi2_mcnemar(long, "yes", "again")),
        "chi_square_test, with counting": (
            lambda: stats.chi_square_test(np.bincount(long["u"] * 2 + long["yes"]).reshape(2, 2)),
            lambda: pg.chi2_independence(long, "u", "yes")),
        "correlation, Pearson": (lambda: stats.correlation(a, b), lambda: pg.corr(a, b)),
        "correlation, Spearman": (
            lambda: stats.correlation(a, b, "spearman"), lambda: pg.corr(a, b, method="spearman")),
        "linear_regression": (
            lambda: stats.linear_regression(a, b), lambda: pg.linear_regression(a, b)),
        "cronbach_alpha": (
            lambda: stats.cronbach_alpha(wide), lambda: pg.cronbach_alpha(wide)),
        "anova_one_way": (
            lambda: stats.anova_one_way(groups), lambda: pg.anova(long, "y", "level")),
        "anova_one_way, Welch": (
            lambda: stats.anova_one_way(groups, "welch"),
            lambda: pg.welch_anova(long, "y", "level")),
        "anova, between": (
            lambda: stats.anova(long, "y", ["u", "v"]), lambda: pg.anova(long, "y", ["u", "v"])),
        "anova, within": (
            lambda: stats.anova(long, "y", [], ["level"], "person"),
            lambda: pg.rm_anova(long, "y", "level", "person")),
        "anova, two within": (
            lambda: stats.anova(long, "y", [], ["u", "v"], "person"),
            lambda: pg.rm_anova(long, "y", ["u", "v"], "person")),
        "anova, mixed": (
            lambda: stats.anova(long, "y", ["group"], ["level"], "person"),
            lambda: pg.mixed_anova(long, "y", "level", "person", "group")),
        "tukey_hsd": (
            lambda: stats.tukey_hsd(groups), lambda: pg.pairwise_tukey(long, "y", "level")),
        "check_assumptions": (
            lambda: stats.check_assumptions(groups),
            lambda: (pg.normality(long, "y", "level"), pg.homoscedasticity(long, "y", "level"))),
        "mann_whitney_test": (lambda: stats.mann_whitney_test(a, b), lambda: pg.mwu(a, b)),
        "wilcoxon_test": (lambda: stats.wilcoxon_test(a, b), lambda: pg.wilcoxon(a, b)),
        "kruskal_wallis_test": (
            lambda: stats.kruskal_wallis_test(groups), lambda: pg.kruskal(long, "y", "level")),
        "friedman_test": (lambda: stats.friedman_test(rows), lambda: pg.friedman(wide)),
        **{
            f"adjust_p, {method}": (
                lambda method=method: stats.adjust_p(p, method),
                lambda method=method: pg.multicomp(p, method=method))
            for method in ("holm", "bonferroni", "fdr_bh")
        },
        "power_t_test, for power": (
            lambda: stats.power_t_test(n**-0.5, n), lambda: pg.power_ttest(d=n**-0.5, n=n)),
        "power_t_test, for n": (
            lambda: stats.power_t_test(4 * n**-0.5, power=0.8),
            lambda: pg.power_ttest(d=4 * n**-0.5, power=0.8)),
        "power_t_test, for the effect": (
            lambda: stats.power_t_test(n=n, power=0.8), lambda: pg.power_ttest(n=n, power=0.8)),
    }
    # fmt: on


def best_seconds(call: Call, budget: float) -> float:
    """The quickest of at least three calls."""
    timings: list[float] = []
    while len(timings) < 3 or sum(timings) < budget:
        start = time.perf_counter()
        call()
        timings.append(time.perf_counter() - start)
    return min(timings)


def time_methods(as_lists: bool, budget: float) -> None:
    print(f"| Method, on {'lists' if as_lists else 'arrays'} | Values | Mandorvol, ms ", end="")
    print("| pingouin, ms | Times faster | Target |\n|---|--:|--:|--:|--:|---|")
    for n in (20, 2_000, 100_000):
        for name, calls in contests(n, as_lists).items():
            if n == 2_000 and name not in ALL_PAIRS:
                continue
            if n == 100_000 and name in ALL_PAIRS:
                ours = 1000 * best_seconds(calls[0], budget)
                print(f"| {name} | {n:,} | {ours:.3f} | not run: needs 75 GiB | | |")
                continue
            ours, theirs = (1000 * best_seconds(call, budget) for call in calls)
            verdict = "met" if 2 * ours <= theirs else "missed"
            figures = f"{ours:.3f} | {theirs:.3f} | {theirs / ours:.1f}"
            print(f"| {name} | {n:,} | {figures} | {verdict} |", flush=True)
    print()


def process_seconds(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True), 0.5)


def time_commands() -> None:
    print("| Command | Seconds | Its libraries alone | Limit | Target |\n|---|--:|--:|--:|---|")
    for command, libraries in {"--help": None, **COMMANDS}.items():
        seconds = process_seconds("-m", "mandorvol", *command.split())
        imports = process_seconds("-c", f"import {libraries}") if libraries else 0
        limit = imports + 0.3 if libraries else 0.2
        verdict = "met" if seconds <= limit else "missed"
        print(f"| `{command}` | {seconds:.2f} | {imports:.2f} | {limit:.2f} | {verdict} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="time for longer, and on lists too")
    full = parser.parse_args().full
    warnings.simplefilter("ignore")
    time_methods(as_lists=False, budget=0.5 if full else 0.1)
    if full:
        time_methods(as_lists=True, budget=0.5)
    time_commands()
