"""JSON text that every database and decoder accepts."""

import json
import re

import msgspec

# Whole pairs and escaped backslashes are matched first, so that they are passed over.
_ESCAPES = re.compile(
    rb"\\(?:\\|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    rb"|(u0000|u[dD][89a-fA-F][0-9a-fA-F]{2}))"
)


def mend(text: bytes) -> bytes:
    """Put U+FFFD in the place of NUL, halves of emoji and bytes that are not UTF-8."""
    if not text.isascii():
        text = text.decode("utf-8", "replace").encode()
    if b"\\" not in text:
        return text
    return _ESCAPES.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], text)


def to_json(value: object) -> str:
    """Encode plain values or Structs, whatever characters they hold."""
    text = json.dumps(msgspec.to_builtins(value), allow_nan=False)
    return msgspec.json.encode(msgspec.json.decode(mend(text.encode()))).decode()
