"""Names and numbers as they appear in paths and on pages."""

import re
import unicodedata
import zlib
from collections.abc import Sequence


def safe_ids(names: list[str]) -> list[str]:
    """Names fit for paths, and unique alone, in pairs, and where case is ignored."""
    folded = [name.lower() for name in names]
    ids = []
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        slug = re.sub(r"[^A-Za-z0-9_-]+", "-", plain).strip("-_")[:40]
        if slug != name or "vs" in slug.lower().split("_") or folded.count(name.lower()) > 1:
            slug = f"{slug.replace('_', '-') or 'class'}.{zlib.crc32(name.encode()):08x}"
        ids.append(slug)
    return ids


def rounded(value: float) -> str:
    """To the three digits that a limit or an error can bear, without an exponent unless tiny."""
    if 0 < abs(value) < 1e-9:
        return f"{value:.3g}"
    return f"{float(f'{value:.3g}'):z,.12f}".rstrip("0").rstrip(".")


def figure_stem(name: str, ids: Sequence[str] = ()) -> str:
    """A figure's file name without its suffix; `ids` are those of the classes that it shows."""
    return f"{name}_{'_vs_'.join(ids)}" if ids else name
