"""The search for the best K Gaussian filters: several starts, gradient steps, and relocations."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.count import choose_band_count
from svmbands.selection.criteria.base import FilterLoss
from svmbands.selection.crossval import CrossValidation
from svmbands.selection.filters.cost import NO_LOSS, TIE, filter_cost, overlap_charge
from svmbands.selection.filters.space import Design, FilterSpace
from svmbands.selection.moves import Moves
from svmbands.selection.search_data import THOROUGH
from svmbands.selection.ties import ranked


class Descent(NamedTuple):
    """The settings of a run of gradient steps, whose length falls steadily toward zero."""

    steps: int
    share: float  # of the pixels that an RBF score may have; its cost is cubic in them
    length: float  # of the first step: in widths for a centre, and as a logarithm for a width


# Together they cost about as much as the search for bands; longer runs gained nothing.
_EXPLORE, _SETTLE, _FINISH = Descent(30, 0.5, 0.35), Descent(20, 0.5, 0.15), Descent(25, 0.85, 0.15)
_MOMENTUM, _MEMORY = 0.6, 0.9  # Adam's decay rates, which are low because the runs are short
_NUDGE = 1e-5  # of a width, for the slope of a filter's weights
_START_WIDTH = 3  # times the narrowest: wide enough to feel the way to a feature nearby
_ROUNDS, _RELOCATIONS = 2, 4  # each round tries so many other places for each filter
_ELSEWHERE = 0.7  # widths from a place that was tried; gradient steps reach what is nearer


class FilterSearch:
    """Designs filters on the pixels, and by the criterion, of a search for bands."""

    def __init__(self, bands: BandSearch, space: FilterSpace) -> None:
        self.bands = bands
        self.space = space
        self.counts = space.counts
        self._best: dict[int, Filters] = {}

    def best(self, count: int) -> Filters:
        """Return the best `count` Gaussian filters that the search finds.

        The search starts from filters at the best bands, from forward selection in a grid of
        filters and, if it is thorough, from even spacing. Gradient steps move the centres and
        widths of each start. A thorough search then tries each filter of the best design elsewhere.
        If width does not help, narrow filters at the best bands are kept, unless the design beats
        them by more than chance would.
        """
        if count not in self._best:
            self._best[count] = self.space.filters(self._search(count))
        return self._best[count]

    def _search(self, count: int) -> Design:
        space = self.space
        is_thorough = self.bands.sample.effort == THOROUGH
        chosen = self.bands.best(int(np.clip(count, self.bands.counts[0], self.bands.counts[-1])))
        loss = self.bands.criterion.filter_loss(count, partial(self._rough_design, count))
        fit = _Fit(space, loss, count)
        narrow = fit.completed(space.nearest(space.bands.positions[space.used[chosen.support]]))
        wide = space.moved(narrow, narrow.centres, _START_WIDTH * narrow.widths)
        width_helps = fit.loss_of(wide) < (1 - TIE) * fit.loss_of(narrow)
        if width_helps:
            fit = replace(fit, width_reward=loss.width_reward)
        starts = [wide if width_helps else narrow, fit.completed(narrow.take([]))]
        if is_thorough:
            starts.append(fit.completed(space.evenly(count)))
        best = fit.least([fit.descend(start, _EXPLORE) for start in starts])
        for _ in range(_ROUNDS if is_thorough else 0):
            if np.array_equal((other := fit.relocated(best)).centres, best.centres):
                break
            best = fit.least([other, fit.descend(other, _SETTLE)])
        best = space.tidied(fit.descend(best, _FINISH if is_thorough else _SETTLE))
        if width_helps:
            return fit.least([wide, best])
        gain = (1 - TIE) * fit.loss_of(narrow) - fit.loss_of(best)
        return best if gain > loss.overfit_penalty(2 * count, fit.loss_of(narrow)) else narrow

    def _rough_design(self, count: int, loss: FilterLoss) -> Floats:
        fit = _Fit(self.space, loss, count)
        return fit.versions(fit.completed(self.space.grid.take([])))


def choose_filters(cv: CrossValidation[Any], count: int | None) -> Filters:
    """Return `count` designed filters or parts, or else the fewest whose loss is allowed."""
    filters: Filters = cv.search.best(count or choose_band_count(cv, cv.search.bands.criterion))
    return filters


@dataclass(frozen=True, eq=False)
class _Fit:
    """The moves of one search."""

    space: FilterSpace
    loss: FilterLoss
    count: int
    width_reward: float = 0.0

    def loss_of(self, design: Design) -> float:
        return self.loss(self.versions(design), gradient=False)[0] + NO_LOSS

    def least(self, designs: list[Design]) -> Design:
        return designs[int(ranked(np.exp(list(map(self._cost, designs))), TIE)[0])]

    def completed(self, start: Design) -> Design:
        """Return a full design: the included filters, what fits of `start`, then the grid's.

        The filters from the grid are added by forward selection.
        """
        grid = self.space.grid
        pool = grid.plus(start)
        first = len(grid.centres)
        apart = ~np.isin(start.centres, self.space.included.centres)
        distinct = np.intersect1d(np.unique(start.centres, return_index=True)[1], apart.nonzero())
        screen = self.loss.screen(self.versions(pool))
        moves = Moves(screen, self.space.candidates(pool), self.count)
        return pool.take(moves.forward((first + distinct).tolist()))

    def relocated(self, design: Design) -> Design:
        """Return the design after each filter in turn gives way to a better one elsewhere."""
        pool = design.plus(self.space.grid)
        fixed = len(self.space.included.centres)
        moves = Moves(
            self.loss.screen(self.versions(pool)), self.space.candidates(pool), self.count
        )
        kept, least = list(range(self.count)), self._cost(design)
        for place in range(fixed, self.count):
            tried = [kept[place]]
            others = kept[:place] + kept[place + 1 :]
            for new in moves.screened(others):
                reach = np.maximum(pool.widths[tried], pool.widths[new])
                if (np.abs(pool.centres[tried] - pool.centres[new]) < _ELSEWHERE * reach).any():
                    continue
                changed = [*others[:place], new, *others[place:]]
                if (cost := self._cost(pool.take(changed))) < least - TIE:
                    least, kept = cost, changed
                if len(tried := [*tried, new]) > _RELOCATIONS:
                    break
        return pool.take(kept)

    def descend(self, design: Design, descent: Descent) -> Design:
        """Return the design after a run of gradient steps by Adam.

        Unlike a line search, its fixed steps do not amplify rounding.
        """
        mean, square = np.zeros((2, 2, self.count))
        for step in range(1, descent.steps + 1):
            slopes = self._slopes(design, self.loss.batch(descent.share, step))
            mean = _MOMENTUM * mean + (1 - _MOMENTUM) * slopes
            square = _MEMORY * square + (1 - _MEMORY) * slopes**2
            move = mean / (1 - _MOMENTUM**step) / (np.sqrt(square / (1 - _MEMORY**step)) + TIE)
            move *= descent.length * (1 - (step - 1) / descent.steps)
            centres = design.centres - move[0] * design.widths
            design = self.space.moved(design, centres, design.widths / np.exp(move[1]))
        return design

    def _cost(self, design: Design) -> float:
        matrix = self.versions(design).mean(axis=0)
        return filter_cost(self.loss_of(design), matrix, design.widths, self.width_reward)

    def _slopes(self, design: Design, loss: FilterLoss) -> Floats:
        """Return the cost's slopes in each centre, per width, and in each width's logarithm."""
        centres, widths, windows = design
        moved = Design(centres + _NUDGE * widths, widths, windows)
        widened = Design(centres, (1 + _NUDGE) * widths, windows)
        matrices, *nudged = np.split(self.versions(design.plus(moved).plus(widened)), 3, axis=1)
        value, gradient = loss(matrices, gradient=True)
        crowding = overlap_charge(matrices.mean(axis=0))[1] / len(matrices)
        gradient = gradient / (value + NO_LOSS) + crowding
        slopes = np.einsum("pvkb,vkb->pk", np.array(nudged) - matrices, gradient) / _NUDGE
        return np.asarray(slopes - [[0], [self.width_reward]])

    def versions(self, design: Design) -> Floats:
        return self.space.versions(self.space.matrix(design), design.centres)
