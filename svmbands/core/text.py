"""Users' text: from bytes, and compared as it looks."""

import re
import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))


def decode(raw: bytes) -> str:
    """Text by its byte-order mark, or else as UTF-8 or Windows-1252."""
    from bs4 import UnicodeDammit

    # Latin-1 takes any bytes, so the library never has to guess.
    encodings = ["utf-8", "cp1252", "latin-1"]
    return (UnicodeDammit(raw, user_encodings=encodings).unicode_markup or "") if raw else ""


def as_seen(name: str) -> str:
    """Equal for names that look the same, whatever their kind of space or accent."""
    return " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split())


def folded(name: str) -> str:
    """Like `as_seen`, but in any letter case."""
    return as_seen(name).casefold()


def natural_key(text: object) -> list[tuple[int, str]]:
    """Sorts frame_2 before frame_10."""
    parts = re.split(r"([0-9]+)", str(text))
    return [(int(part), part) if odd % 2 else (-1, part) for odd, part in enumerate(parts)]
