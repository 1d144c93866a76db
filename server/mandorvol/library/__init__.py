"""The controlled scenario: a search site over the documents in a study's library/."""

from mandorvol.library.site import blueprint

__all__ = ["blueprint"]
