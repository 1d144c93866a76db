"""A study as the rest of the product sees it: checked, and with its conditions worked out."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from mandorvol.protocol.settings import Engine, PromptKind, StudyCard, Wording
from mandorvol.study.engines import LIBRARY, library_engine
from mandorvol.study.schema import Analysis, Distribution, Moment, Question, Recruitment, Task


@dataclass(frozen=True, kw_only=True)
class Condition:
    """One level of each factor, with the settings that follow."""

    name: str
    levels: dict[str, str]
    prompt: PromptKind
    ask_share: float
    wording: Wording
    engines: list[str]
    tasks: list[str]
    task_order: Literal["fixed", "counterbalanced"]
    minutes: float | None  # with neither tasks nor minutes, the period is open-ended
    rerank: Path | None  # a saved model, by which the library orders its results
    directions: str  # the name of a page


@dataclass(frozen=True, kw_only=True)
class Study:
    """Everything that a study's files say."""

    folder: Path
    title: str
    contact: str
    public_url: str  # no trailing slash; empty until the study has a public address
    participants: int | None  # completers wanted
    opens: datetime | None
    closes: datetime | None
    shared_computer: bool
    resume_automatically: bool
    factors: dict[str, list[str]]
    within: list[str]
    conditions: dict[str, Condition]
    closed: list[str]
    tasks: dict[str, Task]
    questionnaires: dict[Moment, dict[str, Question]]
    recruitment: Recruitment
    analysis: Analysis
    extension: Distribution
    engines: dict[str, Engine]  # all but the library, whose address depends on the collector's
    sources: dict[str, str]  # study.toml and each Markdown page, by file name

    @cached_property
    def version(self) -> str:
        """Changes whenever study.toml or a page does."""
        return _fingerprint(json.dumps(self.sources, sort_keys=True))

    @cached_property
    def consent_version(self) -> str:
        return _fingerprint(self.page("consent"))

    @property
    def base_path(self) -> str:
        """The path under which a proxy serves the study, such as `/search-study`."""
        return urlsplit(self.public_url).path

    @property
    def card(self) -> StudyCard:
        return StudyCard(
            title=self.title,
            contact=self.contact,
            shared_computer=self.shared_computer,
            resume_automatically=self.resume_automatically,
        )

    def page(self, name: str) -> str:
        """The Markdown of a page such as `consent`; empty if the study has none."""
        return self.sources.get(f"{name}.md", "")

    def condition_of(self, levels: dict[str, str]) -> Condition:
        return self.conditions[condition_name([levels[factor] for factor in self.factors])]

    def engines_of(self, condition: Condition, base_url: str) -> list[Engine]:
        """The rules for a participant who reaches the collector at `base_url`."""
        return [
            library_engine(base_url) if name == LIBRARY else self.engines[name]
            for name in condition.engines
        ]

    def is_open(self, now: datetime) -> bool:
        return (self.opens is None or self.opens <= now) and (
            self.closes is None or now < self.closes
        )


def condition_name(levels: list[str]) -> str:
    """A study without factors has the single condition `all`."""
    return "-".join(levels) or "all"


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
