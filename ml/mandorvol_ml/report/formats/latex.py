"""Tables as LaTeX, to be brought in with \\input."""

import textwrap

from mandorvol_ml.report.document import Cell, Number, Table

_LINES_ON_A_PAGE = 40
_WIDEST_TEXT = 36
_NEEDS = (
    r"% Needs \usepackage{array,booktabs,graphicx,longtable}. Scripts other than Latin need "
    "XeLaTeX or LuaLaTeX."
)
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    # Braces keep these from being read as an option of \\, or from joining into a ligature.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "-": "-{}", "`": r"\`{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≠": r"$\neq$",
    }
)


def escape(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text).translate(_ESCAPES)


def to_latex(table: Table, stamp: str) -> str:
    columns = "".join(_alignment(table, place) for place in range(len(table.columns)))
    caption = escape(f"{table.caption}.{f' {stamp}.' if stamp else ''}")
    caption = rf"\caption{{{caption}}}\label{{tab:{table.number}}}"
    header = [_heading(title, table.is_text(place)) for place, title in enumerate(table.columns)]
    head = [r"\toprule", _row(header), r"\midrule"]
    body = [*(_row([_cell(cell) for cell in row]) for row in table.rows), r"\bottomrule"]
    note = [rf"\par\smallskip{{\footnotesize\raggedright {escape(table.note)}\par}}"]
    if sum(1 + max(map(_length, row)) // _WIDEST_TEXT for row in table.rows) > _LINES_ON_A_PAGE:
        opening = [rf"{{\footnotesize\begin{{longtable}}{{{columns}}}", caption + r"\\"]
        lines = [*opening, *head, r"\endfirsthead", *head, r"\endhead", *body]
        lines += [r"\end{longtable}}", *note]
    else:
        shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        lines = [r"\begin{table}[htbp]", r"\centering\small", caption + r"\smallskip", shrink]
        lines += [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}}"]
        lines += [*note, r"\end{table}"]
    return "\n".join([_NEEDS, *lines, ""])


def _alignment(table: Table, column: int) -> str:
    if not table.is_text(column):
        return "r"
    if all(_length(row[column]) <= _WIDEST_TEXT for row in table.rows):
        return "l"
    share = 0.55 if len(table.columns) <= 4 else 0.3
    return rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}"


def _length(cell: Cell) -> int:
    return len(cell) if isinstance(cell, str) else 0


def _heading(title: str, is_text: bool) -> str:
    lines = textwrap.wrap(title, 16, break_long_words=False)
    stacked = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{'l' if is_text else 'r'}@{{}}}}{stacked}\end{{tabular}}"


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    if isinstance(cell, Number):
        return escape(f"{cell.text} {cell.interval}".strip())
    if isinstance(cell, int):
        return f"{cell:,}"
    return "--" if cell is None else escape(cell)
