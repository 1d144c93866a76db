"""Turns the extension's one source into what browsers, stores and laboratories need."""

from mandorvol.builds.packages import write_distribution, write_unpacked

__all__ = ["write_distribution", "write_unpacked"]
