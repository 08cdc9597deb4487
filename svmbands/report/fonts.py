"""Finding a font for users' names, which may be in any script."""

import re
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def usual_font() -> Path:
    """Matplotlib's, found without the time that importing it takes."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return Path(package.origin).with_name("mpl-data") / "fonts" / "ttf" / "DejaVuSans.ttf"


@cache
def font_for(text: str) -> Path | None:
    """The usual font, or else an installed one that has every character, or else None."""
    wanted = {ord(letter) for letter in text if letter.isprintable()}
    if text.isascii() or wanted <= _characters(usual_font()):
        return usual_font()
    return next((font for font in _installed() if wanted <= _characters(font)), None)


def escaped(text: str) -> str:
    """What stands in for a name that no font has, unless it has a number."""
    return text.encode("ascii", "backslashreplace").decode()


@cache
def _installed() -> list[Path]:
    """Plain faces without serifs come first."""
    from matplotlib.font_manager import findSystemFonts

    def rank(font: Path) -> tuple[bool, bool, str]:
        is_plain = not re.search("bold|italic|oblique|light|thin|black|medium", font.name.lower())
        return not is_plain, "sans" not in font.name.lower(), font.name

    return sorted(map(Path, findSystemFonts()), key=rank)


@cache
def _characters(font: Path) -> frozenset[int]:
    """Empty for a font that cannot be drawn as outlines, or that is damaged."""
    from fontTools.ttLib import TTFont, TTLibError

    with suppress(TTLibError, OSError), TTFont(font, fontNumber=0, lazy=True) as tables:
        if ("glyf" in tables or "CFF " in tables) and "lastresort" not in font.name.lower():
            return frozenset(tables.getBestCmap() or ())
    return frozenset()
