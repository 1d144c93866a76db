"""Fonts for labels in any script, and fitting labels to a width in inches."""

from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

FONT = "DejaVu Sans"  # comes with matplotlib
_LONGEST = 200


def families_for(text: str) -> list[str]:
    """The usual font, and then installed ones for the characters that it lacks."""
    families = [FONT]
    missing = {c for c in set(text) if c.isprintable() and not _has(findfont(FONT), c)}
    upright = [f for f in fontManager.ttflist if f.style == "normal" and f.weight == 400]
    for font in sorted(upright, key=lambda f: ("Sans" not in f.name, f.name)) if missing else ():
        if "Last Resort" not in font.name and (
            found := {c for c in missing if _has(font.fname, c)}
        ):
            families.append(font.name)
            if not (missing := missing - found):
                break
    return [*families, "sans-serif"]


def _has(path: str, character: str) -> bool:
    return get_font(path).get_char_index(ord(character)) != 0


def width(text: str) -> float:
    """In the current font."""
    font = FontProperties()
    return max(_line_width(line, font) for line in text.split("\n"))


@cache
def _line_width(line: str, font: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] / 72


def fitted(text: str, room: float, lines: int = 2) -> str:
    """Wrapped. What is still too long loses its middle, since names often differ at the end."""
    text = "".join(c if c.isprintable() else " " for c in text)
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]}…{text[-_LONGEST // 2 :]}"
    if width(text) <= room:
        return text
    fits = max(int(0.92 * len(text) * room / width(text)), 2)
    if lines == 1:
        return f"{text[: (fits - 1) // 2]}…{text[-(fits // 2) :]}"
    end = max(text.rfind(gap, fits // 3, fits) for gap in " -_") + 1 or fits
    return f"{text[:end].rstrip()}\n{fitted(text[end:], room, lines - 1)}"
