"""The participant's pages, from the introduction to the completion code."""

from mandorvol.participant import entry, steps, withdrawal
from mandorvol.participant.pages import blueprint

__all__ = ["blueprint", "entry", "steps", "withdrawal"]
