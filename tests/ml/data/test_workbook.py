from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

from mandorvol_ml import InputError, read_dataset, read_table

ROWS = [
    ["date", "dwell", "typed", "again", "rating"],
    [datetime(2026, 3, 1, 10, 30), 1.234, "2,5", True, 5],
    [],
    [date(2026, 3, 2), 7, "3", False, 1],
    [date(2026, 3, 2), None, "4", False, 1],
]


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_the_table_is_found_under_a_title_and_beside_notes(tmp_path):
    path = workbook(tmp_path, Notes=[["Collected in March"]], Data=[[], ["Study 2"], [], *ROWS])
    data = read_dataset(path)
    assert data.X.fillna({"dwell": -1}).to_dict("list") == {
        "dwell": [1.234, 7, -1],
        "typed": [2.5, 3, 4],
        "again": ["TRUE", "FALSE", "FALSE"],
    }
    assert data.y.tolist() == ["5", "1", "1"]
    assert data.times.iloc[0] == pd.Timestamp("2026-03-01 10:30", tz="UTC")
    assert "sheet 'Data'" in data.describe()


def test_of_two_tables_one_must_be_named(tmp_path):
    path = workbook(tmp_path, Mandatory=ROWS, Voluntary=ROWS[:2])
    with pytest.raises(InputError, match="several tables: 'Mandatory', 'Voluntary'"):
        read_table(path)
    assert len(read_table(path, sheet="voluntary")) == 1
    with pytest.raises(InputError, match="no sheet 'other'"):
        read_table(path, sheet="other")


def test_an_error_cell_is_named_by_its_row(tmp_path):
    path = workbook(tmp_path, Data=[[], *ROWS, [date(2026, 3, 3), "#DIV/0!", "1", True, 2]])
    with pytest.raises(InputError, match="row 7: '#DIV/0!' in 'dwell'"):
        read_table(path)


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_filled_in(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path, Data=ROWS))
    book.active["XFD1048576"] = "stray"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="limit"):
        read_table(tmp_path / "book.xlsx")


def test_cells_merged_downwards_hold_their_value_in_each_row(tmp_path):
    rows = [[], [None, "device", "dwell"], [None, "phone", 1], [None, None, 2], [None, "desk", 3]]
    book = openpyxl.load_workbook(workbook(tmp_path, Data=rows))
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx")["device"].tolist() == ["phone", "phone", "desk"]


def test_parquet_types(tmp_path):
    frame = pd.DataFrame(
        {
            "participant": [7, 8],
            "price": [Decimal("1.10"), None],
            "count": pd.array([None, 2], "Int32"),
            "again": [True, False],
            "day": [date(2026, 3, 1), date(2026, 3, 2)],
            "clicks": [[1, 2], []],
            "rating": pd.Categorical(["good", "bad"], ["good", "fair", "bad"]),
        }
    )
    frame.set_index("participant").to_parquet(tmp_path / "table.parquet")
    data = read_dataset(tmp_path / "table.parquet")
    assert (data.group, data.time, data.roles["clicks"]) == ("participant", "day", "text")
    assert data.X.astype(object).fillna(-1).to_numpy().tolist() == [
        [1.1, -1, "true"],
        [-1, 2, "false"],
    ]
    assert list(data.y.cat.categories) == ["good", "fair", "bad"]


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet", "table.sav"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    (tmp_path / name).write_text("a,b\n1,2\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        read_table(tmp_path / name)
