"""A study is a folder: study.toml, Markdown pages and a library."""

from mandorvol.study.loading import STUDY_FILE, load_study
from mandorvol.study.mistakes import StudyError
from mandorvol.study.model import Condition, Study
from mandorvol.study.scaffold import write_template
from mandorvol.study.schema import Analysis, Question, Recruitment, Task

__all__ = [
    "STUDY_FILE",
    "Analysis",
    "Condition",
    "Question",
    "Recruitment",
    "Study",
    "StudyError",
    "Task",
    "load_study",
    "write_template",
]
