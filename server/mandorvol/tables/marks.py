"""The researcher's marks for uploaded files."""

from mandorvol.store import Store


def read_marks(store: Store) -> dict[str, bool | None]:
    """Whether each upload is right. The latest mark stands, and None takes a mark away."""
    return {str(mark.subject): mark.details["correct"] for mark in store.decisions.all("mark")}
