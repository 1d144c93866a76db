"""Reads a study's folder and checks that its parts fit together."""

import re
import tomllib
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any, get_args

import msgspec

from mandorvol.protocol.settings import Wording
from mandorvol.study.addresses import collector_url_problem
from mandorvol.study.conditions import cross, read_level
from mandorvol.study.consistency import check_consistency
from mandorvol.study.engines import LIBRARY, built_in_engines, engine_from_rule
from mandorvol.study.mistakes import Mistakes
from mandorvol.study.model import Study
from mandorvol.study.scaffold import TEMPLATES
from mandorvol.study.schema import (
    Analysis,
    Distribution,
    EngineRule,
    Level,
    Moment,
    Outline,
    Question,
    Recruitment,
    Task,
)

STUDY_FILE = "study.toml"
SECTIONS = ["factors", "questionnaires", "recruitment", "analysis", "extension"]
NAME = re.compile(r"\w[\w-]{0,59}")
ADDED_ENDING = re.compile(
    r"(study\.toml|(introduction|consent|directions|debrief)\.md)\.(txt|rtf)", re.IGNORECASE
)
LARGEST_FILE = 1_000_000


def load_study(folder: Path | str) -> Study:
    """The study in a folder. Raises StudyError with every mistake in it."""
    folder = Path(folder)
    mistakes = Mistakes(folder / STUDY_FILE)
    sources = _read_sources(mistakes, folder)
    top = _parse(mistakes, sources[STUDY_FILE])

    # `tasks` and `engines` are tables that define them, or else lists that choose them.
    defined: dict[str, Any] = {
        k: top.pop(k) if isinstance(top.get(k), dict) else {} for k in ("tasks", "engines")
    }
    outline = mistakes.read(Outline, "", top, [*Level.__struct_fields__, *SECTIONS])
    base = read_level(mistakes, "", top, [*Outline.__struct_fields__, *SECTIONS])
    factors = {
        factor: {
            name: read_level(mistakes, f"factors.{factor}.{name}", level)
            for name, level in _named(mistakes, f"factors.{factor}", levels).items()
        }
        for factor, levels in _named(mistakes, "factors", top.get("factors", {})).items()
    }
    tasks = {
        name: mistakes.read(Task, f"tasks.{name}", task)
        for name, task in _named(mistakes, "tasks", defined["tasks"]).items()
    }
    rules = {
        name: mistakes.read(EngineRule, f"engines.{name}", rule)
        for name, rule in _named(mistakes, "engines", defined["engines"]).items()
    }
    engines = built_in_engines() | {
        name: engine_from_rule(mistakes, name, rule)
        for name, rule in rules.items()
        if name != LIBRARY
    }
    levels = {"": base} | {
        f"factors.{factor}.{name}.": level
        for factor in factors
        for name, level in factors[factor].items()
    }
    tasks |= _library_tasks(folder, tasks, levels.values())
    if rules:
        base = msgspec.structs.replace(base, engines=list(rules))
    if tasks and all(level.tasks is None for level in levels.values()):
        base = msgspec.structs.replace(base, tasks=list(tasks))
    if outline.public_url and (problem := collector_url_problem(outline.public_url)):
        mistakes.add("public_url", problem)

    whole: dict[str, Any] = msgspec.structs.asdict(outline)
    whole["public_url"] = outline.public_url.rstrip("/")
    whole["opens"] = _instant(mistakes, "opens", outline.opens, days_later=0)
    whole["closes"] = _instant(mistakes, "closes", outline.closes, days_later=1)
    study = Study(
        **whole,
        folder=folder.resolve(),
        factors={factor: list(names) for factor, names in factors.items()},
        conditions=cross(mistakes, folder.resolve(), base, factors),
        tasks=tasks,
        questionnaires=_questionnaires(mistakes, top.get("questionnaires", {})),
        recruitment=mistakes.read(Recruitment, "recruitment", top.get("recruitment", {})),
        analysis=mistakes.read(Analysis, "analysis", top.get("analysis", {})),
        extension=mistakes.read(Distribution, "extension", top.get("extension", {})),
        engines=engines,
        sources=sources,
    )
    check_consistency(mistakes, study, levels)
    mistakes.raise_if_any()
    return study


def _library_tasks(
    folder: Path, defined: dict[str, Task], levels: Iterable[Level]
) -> dict[str, Task]:
    """The default study's tasks come with its workbook and library, so naming one is enough."""
    wanted = {name for level in levels for name in level.tasks or []} - defined.keys()
    if not wanted:
        return {}
    template = tomllib.loads((TEMPLATES / "thesis" / STUDY_FILE).read_text(encoding="utf-8"))
    return {
        name: task
        for name, task in msgspec.convert(template["tasks"], dict[str, Task]).items()
        if name in wanted and (folder / task.file).is_file()
    }


def _read_sources(mistakes: Mistakes, folder: Path) -> dict[str, str]:
    for path in sorted(folder.glob("*.*.*")):
        if ADDED_ENDING.fullmatch(path.name) and not path.with_suffix("").exists():
            problem = f'your editor added {path.suffix} to the name. Save it as "{path.stem}".'
            mistakes.add("", problem, path)
    mistakes.raise_if_any()
    if not mistakes.file.is_file():
        mistakes.add("", f"there is no such file. Make a study with: mandorvol init {folder}")
        mistakes.raise_if_any()
    sources = {}
    pages = [path for path in sorted(folder.glob("[!.]*.[mM][dD]")) if path.is_file()]
    for path in (mistakes.file, *pages):
        if path.stat().st_size > LARGEST_FILE:
            mistakes.add("", f"is larger than the limit of {LARGEST_FILE:,} bytes.", path)
            continue
        try:
            text = sources[path.name.lower()] = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            mistakes.add("", 'is not UTF-8 text. In your editor, "Save as" UTF-8.', path)
            continue
        if "\0" in text or text.startswith("{\\rtf"):
            mistakes.add("", 'is not plain text. In your editor, "Save as" plain UTF-8 text.', path)
    mistakes.raise_if_any()
    return sources


def _parse(mistakes: Mistakes, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        mistakes.add("", "has brackets nested too deeply.")
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        mistakes.add("", f"{error}: {line[:200]}\n  {_syntax_hint(line, str(error))}")
    mistakes.raise_if_any()
    return {}


def _syntax_hint(line: str, error: str) -> str:
    if re.search("[“”‘’„]", line):
        return 'Use straight quotes ("), not the curly ones of a word processor.'
    if re.search(r"[^\S \t]|\u200b", line):
        return "This line holds a special space, as pasted text can. Type its spaces again."
    if "twice" in error or "overwrite" in error:
        return "This name is already used further up."
    if "\\" in line:
        return "Write / in place of \\, or put the text in 'single quotes'."
    if re.search(r"=\s*\d+,\d", line):
        return "Write numbers with a decimal point, such as 61.4."
    if re.search(r"=\s*\d+[./]\d+[./]\d+", line):
        return "Write dates as year-month-day, such as 2027-03-31."
    return 'Write key = value, with text in "quotes", lists in [brackets], and true or false.'


def _named(mistakes: Mistakes, key: str, value: Any) -> dict[str, Any]:
    """A table whose keys the researcher chose. They become names of columns and files."""
    table = mistakes.table(key, value)
    spellings: dict[str, str] = {}
    for name in table:
        if not NAME.fullmatch(name):
            mistakes.add(f"{key}.{name}", "a name has up to 60 letters, digits, _ or -.")
        if (first := spellings.setdefault(name.casefold(), name)) != name:
            mistakes.add(f"{key}.{name}", f'differs from "{first}" only in its capitals.')
    return table


def _questionnaires(mistakes: Mistakes, value: Any) -> dict[Any, dict[str, Question]]:
    return {
        moment: {
            name: _question(mistakes, f"questionnaires.{moment}.{name}", question)
            for name, question in _named(mistakes, f"questionnaires.{moment}", questions).items()
        }
        for moment, questions in mistakes.table("questionnaires", value).items()
        if mistakes.known(f"questionnaires.{moment}", moment, get_args(Moment), "questionnaire")
    }


def _question(mistakes: Mistakes, key: str, value: Any) -> Question:
    """A setting lands in a questionnaire when the # before its own heading is left in place."""
    name = key.rpartition(".")[2]
    homes = {"recruitment": Recruitment, "wording": Wording, "analysis": Analysis}
    for heading, table in homes.items():
        if name in table.__struct_fields__ and not isinstance(value, dict):
            mistakes.add(key, f"belongs under the line [{heading}]. Remove any # before that line.")
            return Question(ask=name, text=True)
    return mistakes.read(Question, key, value)


def _instant(mistakes: Mistakes, key: str, value: Any, days_later: int) -> datetime | None:
    """A bare date is a whole day in UTC, so that a closing date is included."""
    if value is None:
        return None
    try:
        if isinstance(value, str):
            value = (date if len(value) <= 10 else datetime).fromisoformat(value)
        if not isinstance(value, datetime):
            value = datetime.combine(value, time()) + timedelta(days=days_later)
    except (ValueError, TypeError, OverflowError):
        mistakes.add(key, "should be a date written year-month-day, such as 2027-03-31.")
        return None
    return value if value.tzinfo else value.replace(tzinfo=UTC)
