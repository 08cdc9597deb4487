"""Rows as CSV, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and re.match(r"\s*[=+@-]", value):
        return value if re.fullmatch(r"[+-][\d.]+", value) else f"'{value}"
    return value
