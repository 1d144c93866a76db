"""Worked cases, and how a result is compared with one."""

import json
from pathlib import Path

import pytest

# r_cases.R writes this file.
R_CASES = json.loads(Path(__file__).with_name("r_cases.json").read_text(encoding="utf-8"))
ONE_CASE_EACH = {case["method"]: case for case in R_CASES}


def assert_close(actual, expected, tolerance, where):
    if isinstance(expected, list):
        assert len(actual) == len(expected), where
        for got, wanted in zip(actual, expected, strict=True):
            assert_close(got, wanted, tolerance, where)
    elif isinstance(expected, bool | str) or expected is None:
        assert actual == expected, where
    else:
        assert actual == pytest.approx(expected, abs=tolerance, rel=0), where


def assert_case(fields, case):
    for name, expected in case["expected"].items():
        tolerance = case["tolerance"].get(name, 0)
        assert_close(fields[name], expected, tolerance, f"{case['id']}: {name}")


def assert_plain(value, where):
    """Only Python's own numbers, strings, lists and None, and never NaN."""
    if type(value) is list:
        for item in value:
            assert_plain(item, where)
    else:
        assert type(value) in (int, float, bool, str, type(None)), (where, type(value))
        assert value == value, where
