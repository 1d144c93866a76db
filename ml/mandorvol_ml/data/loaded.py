"""What every reader gives: a table, and where its rows came from."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Places:
    """The line or spreadsheet row of each of a table's rows, for messages."""

    numbers: np.ndarray | None = None
    unit: str = "row"

    def name(self, row: int) -> str:
        return f"{self.unit} {row + 1 if self.numbers is None else self.numbers[row]}"


@dataclass(frozen=True)
class LoadedTable:
    frame: pd.DataFrame
    places: Places = Places()
    weights: np.ndarray | None = None
    declared: bool = False
    """The file declares its attributes for learning, as ARFF does."""
    notes: list[str] = field(default_factory=list)


def shown(value: object) -> str:
    """A user's value, quoted and short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
