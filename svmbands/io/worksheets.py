"""Finding the worksheet that is meant, in a workbook or a text file."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from svmbands.core.quantity import Quantity
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.formats.registry import worksheets
from svmbands.io.limits import listing
from svmbands.io.text.decoding import MOST_TITLE_ROWS, NUMBER

T = TypeVar("T")
_MINOR = 5  # a worksheet with so many times fewer numbers than another holds settings or notes


def from_worksheet(path: Path, parse: Callable[[str], T], heading: str = "") -> T:
    """What `parse` makes of the only one that it takes. Those with the `heading` come first."""
    texts = worksheets(path)
    if len(texts) > 1:
        texts = {name: own for name, own in texts.items() if _has(own, heading)} or texts
        sizes = {name: len(NUMBER.findall(text)) for name, text in texts.items()}
        by_size = sorted(texts, key=lambda name: -sizes[name])
        texts = {n: texts[n] for n in by_size if _MINOR * sizes[n] >= sizes[by_size[0]]}
    found, errors = {}, []
    for name, text in texts.items():
        try:
            found[name] = parse(text)
        except InputError as error:
            errors.append(
                InputError(f"{error} That is in the worksheet {name!r}.") if name else error
            )
    if len(found) > 1:
        raise InputError(
            f"{path} has several worksheets that could be meant: {listing(map(repr, found))}. Hide "
            "or delete all but one."
        )
    if not found:
        raise errors[0]
    return found.popitem()[1]


def _has(text: str, heading: str) -> bool:
    cells = (c for line in text.split("\n", MOST_TITLE_ROWS)[:-1] for c in line.split("\t"))
    return bool(heading) and any(
        folded(heading) in (folded(c), folded(Quantity.of(c).name)) for c in cells
    )
