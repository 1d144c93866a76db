"""Replaces one report by the next, and leaves everybody else's files alone."""

import json
import tempfile
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from mandorvol_ml.errors import InputError

LISTING = ".report-files.json"
_FOLDERS = ("figures", "tables", "trees")

Checksums = dict[str, list[int]]


def check_folder(out: Path, names: Iterable[str]) -> None:
    """Refuse to put these files where something is that no report wrote."""
    earlier = _earlier(out)
    for name in names:
        path = out / name
        for folder in path.parents:
            if folder.exists() and not folder.is_dir():
                raise InputError(f"{folder} is a file, so the report cannot be written in it.")
        if path.is_dir() or (path.exists() and name not in earlier):
            raise InputError(
                f"{path} is not from an earlier report, so it is not replaced. "
                "Move it, or choose another folder."
            )


def replace_files(out: Path, files: Mapping[str, bytes]) -> dict[str, str]:
    """Give the new name of each earlier file that somebody had edited."""
    check_folder(out, files)
    earlier, kept = _earlier(out), {}
    new = {name: [zlib.crc32(content)] for name, content in files.items()}
    out.mkdir(parents=True, exist_ok=True)
    # Everything is on disk before anything is replaced, so a full disk harms nothing.
    with tempfile.TemporaryDirectory(prefix=".unfinished-report-", dir=out) as folder:
        drafts = {name: Path(folder, str(place)) for place, name in enumerate(files)}
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
        # If the process is killed from here on, the next report knows both sets as its own.
        both = {name: earlier.get(name, []) + new.get(name, []) for name in earlier | new}
        _list(out, Path(folder), both)
        for name, sums in earlier.items():
            path = out / name
            if path.is_file() and zlib.crc32(path.read_bytes()) not in sums:
                spare = (path.with_stem(f"{path.stem} (edited {n})") for n in count(1))
                moved = path.rename(next(each for each in spare if not each.exists()))
                kept[name] = moved.relative_to(out).as_posix()
            elif path.is_file() and name not in files:
                path.unlink()
                with suppress(OSError):  # unless it is now empty
                    path.parent.rmdir()
        for name, draft in drafts.items():
            (out / name).parent.mkdir(exist_ok=True)
            draft.replace(out / name)
        _list(out, Path(folder), new)
    return kept


def _list(out: Path, drafts: Path, checksums: Checksums) -> None:
    (drafts / LISTING).write_text(json.dumps(checksums, indent=0), encoding="utf-8")
    (drafts / LISTING).replace(out / LISTING)


def _earlier(out: Path) -> Checksums:
    """A listing cannot name a file outside the report's own folders."""
    if not (out / LISTING).is_file():
        return {}
    try:
        listed = json.loads((out / LISTING).read_bytes())
        return {
            name: list(sums)
            for name, sums in listed.items()
            if Path(name).parent.as_posix() in (".", *_FOLDERS)
        }
    except (ValueError, AttributeError, TypeError):
        raise InputError(f"{out / LISTING} is damaged. Choose another folder.") from None
