"""What `mandorvol check` adds to loading: the files that a study names, and what is unfinished."""

from datetime import UTC, datetime

from mandorvol.study.loading import STUDY_FILE
from mandorvol.study.mistakes import Mistakes
from mandorvol.study.model import Study


def check_files(study: Study) -> None:
    """Raises StudyError unless every file that participants will need opens."""
    mistakes = Mistakes(study.folder / STUDY_FILE)
    for name, task in study.tasks.items():
        if task.file and not (study.folder / task.file).is_file():
            present = [f"files/{path.name}" for path in sorted(study.folder.glob("files/*"))]
            mistakes.known(f"tasks.{name}.file", task.file, present, "file")
    mistakes.raise_if_any()


def reminders(study: Study) -> list[str]:
    """What is allowed, but probably not yet what the researcher wants."""
    conditions = study.conditions.values()
    unused = [task for task in study.tasks if not any(task in c.tasks for c in conditions)]
    candidates = {
        "contact is not set to your address, so participants cannot reach you.": (
            not study.contact or study.contact.endswith("example.org")
        ),
        "public_url is not set, which is fine until people take part from other computers.": (
            not study.public_url
        ),
        "[extension] gives no chrome_url or firefox_url, so participants get no install link.": (
            not study.extension.chrome_url and not study.extension.firefox_url
        ),
        "closes has passed, so nobody can join.": (
            study.closes and study.closes <= datetime.now(UTC)
        ),
        "Every condition is closed, so nobody can join.": set(study.closed)
        >= set(study.conditions),
        f"No condition uses these tasks: {', '.join(unused)}.": unused,
    }
    return [text for text, applies in candidates.items() if applies]
