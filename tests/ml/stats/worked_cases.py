"""Compares a result with a worked case."""

import pytest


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
