"""Writes a table as an .xlsx workbook (ECMA-376), a column at a time.

Spreadsheet libraries take a Python call for each cell, which is minutes for a large study.
Text goes into text cells, which no spreadsheet reads as a formula or a number.
"""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.compute as pc

from mandorvol.tables.export.cells import RISKY, as_bytes, guarded, iso_text
from mandorvol_ml.data import Column

SHEET_ROWS = 1_048_575  # Excel's limit, the header aside
_SHEET_BYTES = 1_000_000_000  # well below the size at which zip files need an extension
_ROWS_AT_ONCE = 10_000

_PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_STYLES = (
    f"<styleSheet {_MAIN}>"
    '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="2"><xf xfId="0"/><xf xfId="0" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_TEXT = ('<c t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>")
_WRAPPERS = {
    "integer": ("<c><v>", "</v></c>"),
    "number": ("<c><v>", "</v></c>"),
    "boolean": ('<c t="b"><v>', "</v></c>"),
}
# XML cannot hold these, so the format spells them _xHHHH_, and likewise text that looks spelt.
_UNWRITABLE = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_SPELT = re.compile(f"{_UNWRITABLE}|_(?=x[0-9a-fA-F]{{4}})")


class WorkbookFile:
    """Rows past a sheet's limit go on in the next sheet."""

    def __init__(self, path: Path, columns: Sequence[Column]) -> None:
        self._title = path.stem
        self._columns = columns
        self._archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._sheets: list[str] = []
        self._sheet = self._open_sheet()

    def write(self, rows: pa.Table) -> None:
        while len(rows):
            if self._rows == SHEET_ROWS or self._bytes > _SHEET_BYTES:
                self._close_sheet()
                self._sheet = self._open_sheet()
            count = min(len(rows), _ROWS_AT_ONCE, SHEET_ROWS - self._rows)
            part, rows = rows.slice(0, count), rows.slice(count)
            cells = (_cells(part[column.name], column) for column in self._columns)
            lines = pc.binary_join_element_wise("<row>", *cells, "</row>", "")
            self._bytes += self._sheet.write(as_bytes(lines))
            self._rows += count

    def close(self) -> None:
        with self._archive:
            self._close_sheet()
            for name, text in _other_parts(self._sheets).items():
                self._archive.writestr(name, _PROLOG + text)

    def notes(self) -> dict[str, Any]:
        return {"sheets": self._sheets}

    def _open_sheet(self) -> IO[bytes]:
        number = len(self._sheets) + 1
        self._sheets.append(f"{self._title} {number}" if self._sheets else self._title)
        self._rows = self._bytes = 0
        widths = "".join(
            f'<col min="{place}" max="{place}" width="{_width(column)}" customWidth="1"/>'
            for place, column in enumerate(self._columns, 1)
        )
        header = "".join(
            f'<c s="1" t="inlineStr"><is><t>{escape(column.name)}</t></is></c>'
            for column in self._columns
        )
        sheet = self._archive.open(f"xl/worksheets/sheet{number}.xml", "w")
        sheet.write(
            f'{_PROLOG}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
            '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
            f"</sheetView></sheetViews><cols>{widths}</cols><sheetData><row>{header}</row>".encode()
        )
        return sheet

    def _close_sheet(self) -> None:
        with self._sheet:
            self._sheet.write(b"</sheetData></worksheet>")


def _width(column: Column) -> int:
    usual = 40 if column.private else {"datetime": 24, "text": 12}.get(column.type, 0)
    return max(usual, len(column.name), *map(len, column.labels)) + 2


def _cells(cells: pa.ChunkedArray, column: Column) -> pa.ChunkedArray:
    if column.type == "datetime":
        texts = iso_text(cells)
    elif column.type in _WRAPPERS:
        texts = (cells.cast(pa.int8()) if column.type == "boolean" else cells).cast(pa.string())
    else:
        # Readers take the apostrophe off text that looks guarded, so that alone gets another.
        texts = _escaped(guarded(cells.cast(pa.string()), f"'(?:{RISKY})"))
    before, after = _WRAPPERS.get(column.type, _TEXT)
    return pc.binary_join_element_wise(before, texts, after, "").fill_null("<c/>")


def _escaped(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    if pc.any(pc.match_substring_regex(texts, f"{_UNWRITABLE}|_x[0-9a-fA-F]{{4}}")).as_py():
        spelt = [text and _SPELT.sub(_spell, text) for text in texts.to_pylist()]
        texts = pa.chunked_array([spelt], pa.string())
    for character in "&<>":
        texts = pc.replace_substring(texts, character, escape(character))
    return texts


def _spell(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _other_parts(sheets: list[str]) -> dict[str, str]:
    numbers = range(1, len(sheets) + 1)
    parts = [(f"worksheets/sheet{number}.xml", "worksheet") for number in numbers]
    parts.append(("styles.xml", "styles"))
    types = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{_CONTENT}.{kind}+xml"/>'
        for part, kind in [*parts, ("workbook.xml", "sheet.main")]
    )
    listed = "".join(
        f'<sheet name="{name}" sheetId="{number}" r:id="rId{number}"/>'
        for number, name in enumerate(sheets, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relationships([("xl/workbook.xml", "officeDocument")]),
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}">'
        f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _relationships(parts: list[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
