"""What a study still lacks before people are recruited."""

from datetime import UTC, datetime

from mandorvol.study.model import Study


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
        "The directions are missing or empty, so people are not told what to do.": any(
            not study.page(condition.directions).strip() for condition in conditions
        ),
        f"No condition uses these tasks: {', '.join(unused)}.": unused,
    }
    return [text for text, applies in candidates.items() if applies]
