"""The distribution behind Tukey's test.

scipy.stats.studentized_range integrates adaptively, at milliseconds a value. Both integrands are
smooth and die away quickly, so sums over even grids are as accurate and far quicker.
"""

import math

import numpy as np
from scipy import optimize, special


class StudentizedRange:
    def __init__(self, groups: int, df: int) -> None:
        self._others = groups - 1
        # The largest of the standardised means.
        self._top = np.arange(-7.5, 10, 0.15)
        self._all_below = special.ndtr(self._top)
        density = np.exp(-(self._top**2) / 2) * self._all_below**self._others
        self._top_weights = density / density.sum()
        # The logarithm of the estimated sd over the true one.
        width = 1 / math.sqrt(2 * df)
        logs = np.arange(-9 * width - 40 / df, 9 * width, min(0.06, width / 2))
        density = np.exp(df * (logs - np.expm1(2 * logs) / 2))
        self._scales = np.exp(logs[density > 1e-18])
        self._scale_weights = density[density > 1e-18] / density.sum()

    def tail(self, q: float) -> float:
        """The chance of a range above q."""
        outside = special.ndtr(self._top - q * self._scales[:, None]) / self._all_below
        any_outside = 1 - (1 - np.minimum(outside, 1)) ** self._others
        return min(1.0, float(self._scale_weights @ any_outside @ self._top_weights))

    def critical(self, confidence: float) -> float:
        high = 4.0
        while self.tail(high) > 1 - confidence:
            high *= 2
        return float(optimize.brentq(lambda q: self.tail(q) - (1 - confidence), 0, high))
