"""The kinds of input that methods take. The command line reads each kind in its own way."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

Alternative = Literal["two-sided", "greater", "less"]

# Lists, NumPy arrays and pandas objects all serve. None and NaN mean missing.
Sample = Annotated[Iterable[Any], "numbers"]
SampleOrSummary = Annotated[Iterable[Any] | Mapping[str, float], "numbers or summary"]
Series = Annotated[Iterable[Any], "series"]  # Counts, trials or p-values, and not people.
NumberOrSeries = Annotated[int | Iterable[Any], "number or series"]
Rows = Annotated[Iterable[Any], "rows"]
SampleOrRows = Annotated[Iterable[Any], "numbers or rows"]
CountTable = Annotated[Iterable[Any], "table"]
Groups = Annotated[Iterable[Any], "groups"]
Labels = Annotated[Iterable[Any], "labels"]
LabelLists = Annotated[Iterable[Any], "label lists"]
Columns = Annotated[Any, "data"]
ColumnNames = Annotated[Iterable[str], "column names"]
