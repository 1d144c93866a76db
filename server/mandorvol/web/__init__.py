"""What all pages share: the base template, the style sheet, and their protection."""

from mandorvol.web.protection import protect

__all__ = ["protect"]
