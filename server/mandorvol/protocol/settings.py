"""What the collector tells an extension. It is all data, so corrections need no new build."""

from typing import Literal

from msgspec import Struct

PromptKind = Literal["modal", "popup", "panel", "band", "none"]


class Layout(Struct, kw_only=True, frozen=True):
    """One way in which an engine draws its list. Every field is a CSS selector."""

    result: str  # one element for each result
    link: str = ""  # inside the result; empty if the result is the link or starts with it
    title: str = ""  # inside the result; empty for the link's own text
    snippet: str = ""


class Redirect(Struct, kw_only=True, frozen=True):
    """A wrapper around the addresses of results."""

    address: str  # regular expression
    parameter: str = ""  # holds the destination; empty if the wrapper hides it
    base64_after: int | None = None  # the destination is base64, after this many characters


class Engine(Struct, kw_only=True, frozen=True):
    """How to recognise and read the result pages of a search engine."""

    name: str
    address: str  # regular expression for the whole address of a result page
    query: str  # the parameter that holds the query
    layouts: list[Layout]  # the first that finds results is used
    home: str = ""
    require: str = ""  # a page without this selector is not the engine's
    query_field: str = ""  # holds the query when the address does not
    offset_parameter: str = ""
    first_offset: int = 0
    next_rank_field: str = ""  # holds the rank after this page's last, where a form turns pages
    page_parameter: str = ""
    first_page: int = 1
    page_size: int = 10
    page_size_parameter: str = ""
    redirects: list[Redirect] = []
    exclude: str = ""  # what lies inside these is never a result
    ads: str = ""
    summary: str = ""
    empty: str = ""  # a page with this selector may rightly have no results


class Wording(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """The words and colours of the prompt."""

    language: str = "en"
    heading: str = "Search study"
    question: str = "Did this result give you what you were looking for?"
    yes: str = "Yes"
    partially: str = "Partially"
    no: str = "No"
    decline: str = ""  # the label of a "prefer not to say" button; empty for none
    thanks: str = "Thank you. Your answer is saved."
    close: str = "Close"
    leave: str = "Leave the study"
    colour: str = "#1f4e8c"
    background: str = "#ffffff"


class StudyCard(Struct, kw_only=True):
    """What anybody may know of a study before joining: GET /api/v1/study."""

    title: str
    contact: str
    shared_computer: bool
    resume_automatically: bool


class TaskCard(Struct, kw_only=True):
    """A task as the toolbar lists it."""

    name: str
    text: str
    done: bool


class Settings(Struct, kw_only=True):
    """What one participant's extension should be doing now: GET /api/v1/settings."""

    study: StudyCard
    phase: Literal["waiting", "recording", "finished"]  # waiting: before or between periods
    period: int  # from 1
    periods: int
    prompt: PromptKind
    ask_share: float
    wording: Wording
    engines: list[Engine]
    tasks: list[TaskCard]
    task: str | None
    seconds_left: float | None  # until the period's limit or the study's closing date
