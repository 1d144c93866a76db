"""Rehearses a study: the model of behaviour is replayed as events, through the collector."""

from mandorvol.rehearsal.replay import Outcome, rehearse

__all__ = ["Outcome", "rehearse"]
