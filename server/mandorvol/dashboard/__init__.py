"""The researcher's pages, under /dashboard/. They count what the export holds."""

from mandorvol.dashboard import downloads, login, people, rewards, uploads, watching
from mandorvol.dashboard.pages import blueprint

__all__ = ["blueprint", "downloads", "login", "people", "rewards", "uploads", "watching"]
