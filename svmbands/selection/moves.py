"""The steps from which every search is made: screening, forward selection and swaps."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Protocol

from svmbands.core.arrays import Floats
from svmbands.selection.constraints import Candidates
from svmbands.selection.ties import TIE, ranked

MAX_FORWARD = 12  # beyond this many bands, forward selection is a poor start
_MAX_TRIED = 16  # replacements for one band; the screen's later choices hardly ever win
# The screen sums over all pixels in double precision, and on a fine spectrum its neighbouring
# bands differ little, so a tie there is narrower than between two sets.
_SCREEN_TIE = 1e-6


class Score(Protocol):
    """The loss of any set of columns. Lower is better."""

    def loss(self, bands: list[int]) -> float:
        """Return the loss of this set of columns."""

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        """Return, for each column, the loss once it is added, or a cheap stand-in for that.

        This is called the screen.
        """


class RememberingScore:
    """A score that caches its results, since starts and swaps often lead to the same sets."""

    def __init__(self, score: Score) -> None:
        copied = copy(score)  # a score may start each fit from its last
        self._loss = cache(lambda bands: copied.loss(list(bands)))
        self._screen = cache(lambda bands: copied.losses_with_each_band(list(bands)))

    def loss(self, bands: list[int]) -> float:
        """Return the loss of these columns, which is computed only once in any order."""
        return self._loss(tuple(sorted(bands)))

    def losses_with_each_band(self, bands: list[int]) -> Floats:
        """Return the screen for these columns, which is computed only once in any order."""
        return self._screen(tuple(sorted(bands)))


@dataclass(frozen=True, eq=False)
class Moves:
    """The steps of a search for the set of `count` candidates with the least loss."""

    score: Score
    candidates: Candidates
    count: int

    def screened(self, kept: list[int]) -> Iterator[int]:
        """Return the candidates that may join `kept`, the most promising first."""
        order = ranked(self.score.losses_with_each_band(kept), _SCREEN_TIE)
        return self.candidates.admitted(order.tolist(), kept, self.count)

    def promising(self, kept: list[int], taken: list[int]) -> list[int]:
        """Return the most promising few that may join `kept` and are not `taken`."""
        return list(islice((each for each in self.screened(kept) if each not in taken), _MAX_TRIED))

    def forward(self, start: list[int]) -> list[int]:
        """Return a full set by forward selection.

        It holds the included candidates, what fits of `start`, and then the most promising in turn.
        """
        kept = self.candidates.first_admitted(start, self.count)
        while len(kept) < self.count:
            kept.append(next(self.screened(kept)))
        return kept

    def swapped(self, start: list[int], *, passes: int, tried: int) -> list[int]:
        """Return the set after up to `passes` rounds of swaps.

        Each member in turn is replaced if one of the `tried` most promising others lowers the loss
        by more than a tie. Included candidates stay.
        """
        kept = list(start)
        best = self.score.loss(kept)
        for _ in range(passes):
            before = list(kept)
            for place in reversed(range(len(self.candidates.included), len(kept))):
                others = kept[:place] + kept[place + 1 :]
                for candidate in self.promising(others, kept)[:tried]:
                    loss = self.score.loss([*others, candidate])
                    if loss < best * (1 - TIE):
                        best = loss
                        kept[place] = candidate
            if kept == before:
                break
        return kept

    def least(self, sets: list[list[int]]) -> list[int]:
        """Return the set with the least loss. A near-tie goes to the earliest."""
        return sets[ranked([self.score.loss(each) for each in sets])[0]]
