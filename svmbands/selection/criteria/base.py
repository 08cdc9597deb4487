"""What the searches for bands and for filters ask of a criterion."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.selection.moves import Moves, Score
from svmbands.selection.search_data import SearchData


class Search(Protocol):
    """Finds bands or filters, from some training pixels."""

    @property
    def counts(self) -> range:
        """Return the sizes that a set can have."""

    def best(self, count: int) -> Filters:
        """Return the best set of `count` bands or filters that the search finds."""


class FilterLoss(Protocol):
    """How badly some filters do, and the gradient of that in their weights.

    It is given one or two matrices of filters × bands. Two are the same filters with their centres
    too low and too high.
    """

    @property
    def width_reward(self) -> float:
        """Return the share of the loss that an e-fold width is worth, where width helps."""

    def __call__(self, matrices: Floats, *, gradient: bool) -> tuple[float, Floats]:
        """Return the loss of these filters, and if asked its gradient in their weights."""

    def screen(self, matrices: Floats) -> Score:
        """Return a score in which these filters take the place of bands."""

    def batch(self, share: float, seed: int) -> "FilterLoss":
        """Return this loss on a random share of the pixels, if using all would be slow."""

    def overfit_penalty(self, parameters: int, loss: float) -> float:
        """Return how much of `loss` a fit of so many parameters would remove by chance."""


# Gives the matrices of the filters that forward selection picks under some loss.
RoughDesign: TypeAlias = Callable[[FilterLoss], Floats]


class Criterion(Protocol):
    """Scores bands and filters on one sample of pixels, and knows which moves suit its scores."""

    sample: SearchData

    def score(self, count: int) -> Score:
        """Return the score by which sets of `count` of the sample's columns are compared."""

    def best_columns(self, count: int) -> list[int]:
        """Return the best set of `count` of the sample's columns that the moves find."""

    def filter_loss(self, count: int, rough_design: RoughDesign) -> FilterLoss:
        """Return the loss by which `count` filters are designed.

        A criterion may call `rough_design` to compare losses before it picks one.
        """

    def most_bands(self) -> int:
        """Return the largest number of bands that the sample can support."""
        return len(self.sample.duplicate_of)

    def moves(self, count: int) -> Moves:
        """Return the moves of a search for `count` columns under this criterion's score."""
        return Moves(self.score(count), self.sample.candidates, count)

    # The rest is for a criterion that sees what cross-validation does not, such as a limit.

    def limit_loss(self, search: Search, count: int) -> float | None:
        """Return the rise in detection limits with the best `count`, as a loss of score.

        A criterion without limits returns None.
        """
        return None

    def limit_ratios(self, filters: Filters) -> list[float]:
        """Return, for each filter, the largest factor by which a limit rises without it.

        A criterion without limits returns an empty list.
        """
        return []
