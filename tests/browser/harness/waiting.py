"""Tests wait for a condition, never for a guessed time."""

import time


def wait_for(condition, what="", timeout=40):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.25)
    return value
