"""Replaces one export by the next, all or nothing, and leaves other files alone."""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from mandorvol.errors import UserError
from mandorvol_ml.data import EXPORT_VERSION, MANIFEST, is_export, read_manifest

_DRAFT = ".unfinished-export-"


@contextmanager
def draft_in(out: Path) -> Iterator[Path]:
    """A hidden folder to write in. It lies inside `out`, so that moving a file is one step."""
    _earlier_files(out)
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    for abandoned in out.glob(f"{_DRAFT}*"):  # by an export that was killed
        shutil.rmtree(abandoned)
    draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=out))
    try:
        yield draft
    except OSError as error:
        cause = f"{error.strerror or error}" + (f" ({error.filename})" if error.filename else "")
        raise UserError(f"The export failed, and {out} is as it was: {cause}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for folder in made:
            with suppress(OSError):
                folder.rmdir()


def publish(draft: Path, out: Path, manifest: dict[str, Any]) -> tuple[list[str], dict[str, str]]:
    """Give the new files' names, and the names under which edited old ones were kept."""
    earlier = _earlier_files(out)
    written, old = sorted(draft.iterdir()), [out / n for n in earlier if (out / n).is_file()]
    with ThreadPoolExecutor() as pool:
        found = dict(zip(written + old, pool.map(_checksum, written + old), strict=True))
    new = {path.name: found[path] for path in written}
    for name in new:
        if out / name not in old and (out / name).exists():
            raise UserError(
                f"{out / name} is not from an earlier export, so it is not replaced. "
                "Move it, or choose another folder."
            )
    bin_ = draft / "replaced"
    bin_.mkdir()
    kept = {p.name: _free_name(out, p.name) for p in old if found[p] not in earlier[p.name]}
    # If this process is killed now, readers refuse the folder and the next export tidies it.
    either = {name: [*earlier.get(name, []), new.get(name, 0)] for name in {*earlier, *new}}
    stamp = {"mandorvol_export": EXPORT_VERSION}
    _write(bin_ / "unfinished", stamp | {"unfinished": True, "files": either})
    _write(draft / MANIFEST, stamp | manifest | {"files": {n: [s] for n, s in new.items()}})
    with ExitStack() as undo:
        if is_export(out):
            shutil.copy(out / MANIFEST, bin_ / MANIFEST)
            undo.callback((bin_ / MANIFEST).replace, out / MANIFEST)
        else:
            undo.callback((out / MANIFEST).unlink, missing_ok=True)
        (bin_ / "unfinished").replace(out / MANIFEST)
        moves = [(p, out / kept[p.name] if p.name in kept else bin_ / p.name) for p in old]
        for source, target in [*moves, *((path, out / path.name) for path in written)]:
            source.replace(target)
            undo.callback(target.replace, source)
        (draft / MANIFEST).replace(out / MANIFEST)
        undo.pop_all()
    return [*new, MANIFEST], kept


def _earlier_files(out: Path) -> dict[str, list[int]]:
    """With their checksums. A manifest cannot name a file outside its folder."""
    files = read_manifest(out).get("files", {}) if is_export(out) else {}
    return {name: sums for name, sums in files.items() if name == Path(name).name and name != ".."}


def _free_name(out: Path, name: str) -> str:
    path = out / name
    names = (f"{path.stem} (edited {number}){path.suffix}" for number in count(1))
    return next(name for name in names if not (out / name).exists())


def _checksum(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            value = zlib.crc32(chunk, value)
    return value


def _write(path: Path, manifest: dict[str, Any]) -> None:
    path.write_text(json.dumps(manifest, ensure_ascii=False, indent=1), encoding="utf-8")
