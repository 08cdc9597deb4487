"""Telling how far a long loop has come."""

import logging
from collections.abc import Iterable, Iterator, Sized
from time import monotonic
from typing import TypeVar

T = TypeVar("T")
_log = logging.getLogger(__name__)
_SECONDS = 5  # between two lines; a quicker loop stays silent


def counted(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """The same items. `what` is as in "GAA: finding the plume in cube", which a number follows."""
    total = len(items) if isinstance(items, Sized) else total
    told = monotonic()
    for number, item in enumerate(items, 1):
        if monotonic() - told >= _SECONDS:
            _log.info("%s %d%s", what, number, f" of {total}" if total else "")
            told = monotonic()
        yield item
