"""Reads one sheet of a spreadsheet."""

import zipfile
from dataclasses import replace
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
)

from mandorvol_ml.errors import InputError

from .grid import Grid, find_table
from .limits import check_bytes, check_shape
from .loaded import shown


def read_workbook(path: Path, sheet_name: str | None) -> Grid:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_bytes(sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            sheet = _choose_sheet(book, names, sheet_name)
            check_shape(sheet.height, sheet.width)
            first = sheet.start[0] + 1 if sheet.start else 1
            values = sheet.to_python()
    except PasswordError:
        raise InputError("it has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is not a workbook that can be opened ({error}).") from None
    rows = ((number, list(map(_as_text, row))) for number, row in enumerate(values, first))
    grid = find_table(rows, "row", ".")
    if len(names) == 1:
        return grid
    return replace(grid, notes=[f"The table is the sheet {shown(sheet.name)}.", *grid.notes])


def _choose_sheet(book: CalamineWorkbook, names: list[str], wanted: str | None) -> CalamineSheet:
    listed = ", ".join(map(shown, names))
    named = [name for name in names if name.casefold() == (wanted or "visits").casefold()]
    if named:
        return book.get_sheet_by_name(named[0])
    if wanted or not names:
        raise InputError(f"it has no sheet {shown(wanted or 'of cells')}. Its sheets: {listed}.")
    sheets = sorted(map(book.get_sheet_by_name, names), key=_area, reverse=True)
    # Notes and summaries are small beside the data.
    if len(sheets) > 1 and 10 * _area(sheets[1]) > _area(sheets[0]) and sheets[1].width > 1:
        raise InputError(f"it has several tables: {listed}. Choose one with --sheet.")
    return sheets[0]


def _area(sheet: CalamineSheet) -> int:
    return sheet.height * sheet.width


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
