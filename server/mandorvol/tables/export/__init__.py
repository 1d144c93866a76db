"""Writes a study's tables, data sets, raw events and codebook to a folder."""

from mandorvol.tables.export.writing import Summary, export_study

__all__ = ["Summary", "export_study"]
