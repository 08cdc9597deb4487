"""The search for the best K bands."""

from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.selection.elimination import rank_bands
from svmbands.selection.linear_score import LinearScore
from svmbands.selection.rbf_score import RbfScore
from svmbands.selection.sampling import balancing_weights, make_folds, subsample

Score: TypeAlias = LinearScore | RbfScore
Judge: TypeAlias = Literal["auto", "linear", "rbf"]
_MAX_FORWARD = 12  # beyond this many bands, elimination is the better start


class Effort(NamedTuple):
    lp_pixels: int
    rbf_pixels: int
    trials: int  # exact scores spent on one pass of swaps
    passes: int


THOROUGH = Effort(lp_pixels=4000, rbf_pixels=1100, trials=120, passes=2)
QUICK = Effort(lp_pixels=1500, rbf_pixels=600, trials=30, passes=1)


class BandSearch:
    """Holds what the searches for different K share. `y` runs from 0 with no class missing."""

    def __init__(
        self,
        X: Floats,
        y: Ints,
        groups: Ints | None,
        seed: int,
        *,
        judge: Judge = "auto",
        effort: Effort = THOROUGH,
        solver: str = "auto",
        balance: float = 0.0,
    ) -> None:
        """`balance`, from 0 to 1, is how far the RBF judge evens out the classes' weights."""
        self.balance = balance
        self.rng = np.random.default_rng(seed)
        rows = subsample(y, effort.lp_pixels, self.rng)
        X, self.y, self.groups = X[rows], y[rows], None if groups is None else groups[rows]
        varies = np.ptp(X, axis=0) > 0
        self.varying, self.constant = np.flatnonzero(varies), np.flatnonzero(~varies)
        X = X[:, varies]
        self.X = np.ascontiguousarray((X - X.mean(axis=0)) / X.std(axis=0))
        self.judge, self.effort = "rbf" if y.max() > 1 else judge, effort
        self.rankings = rank_bands(self.X, self.y, solver) if varies.any() else []

    def best(self, count: int) -> Ints:
        """The sorted indices of `count` bands."""
        if count >= len(self.varying):
            return np.sort(np.append(self.varying, self.constant)[:count])
        if self.judge == "rbf":
            return np.sort(self.varying[self._refine(self._rbf, count)])
        bands = self._refine(LinearScore(self.X, self.y, balancing_weights(self.y, 0.5)), count)
        if self.judge == "auto" and count <= _MAX_FORWARD:
            # Only classes that no plane can part, such as one inside the other, take this turn.
            curved = _forward(self._rbf, count)
            if self._rbf.loss(curved) < 0.5 * self._rbf.loss(bands) - 0.02 * len(self._rbf.y):
                bands = self._refine(self._rbf, count)
        return np.sort(self.varying[bands])

    @cached_property
    def _rbf(self) -> RbfScore:
        rows = subsample(self.y, self.effort.rbf_pixels, self.rng)
        y, groups = self.y[rows], None if self.groups is None else self.groups[rows]
        weights = balancing_weights(y, self.balance)
        return RbfScore(self.X[rows], y, weights, make_folds(y, groups, 5, self.rng))

    def _refine(self, score: Score, count: int) -> list[int]:
        starts = [ranking[:count].tolist() for ranking in self.rankings]
        if count > _MAX_FORWARD:
            return self._swap(score, starts[0])
        starts.append(_forward(score, count))
        if isinstance(score, LinearScore):
            return min((self._swap(score, start) for start in starts), key=score.loss)
        return self._swap(score, min(starts, key=score.loss))

    def _swap(self, score: Score, bands: list[int]) -> list[int]:
        """Replace each band in turn, if one of the most promising others scores better."""
        best, n_tried = score.loss(bands), min(16, max(2, self.effort.trials // len(bands)))
        for _ in range(self.effort.passes):
            before = list(bands)
            for place in reversed(range(len(bands))):
                others = bands[:place] + bands[place + 1 :]
                for band in _promising(score, others, bands)[:n_tried]:
                    loss = score.loss([*others, band])
                    if loss < best * (1 - 1e-4):
                        best, bands[place] = loss, band
            if bands == before:
                break
        return bands


def _promising(score: Score, bands: list[int], taken: list[int]) -> list[int]:
    order = np.argsort(score.losses_with_each_band(bands), kind="stable")
    return [int(band) for band in order[~np.isin(order, taken)][:16]]


def _forward(score: Score, count: int) -> list[int]:
    bands: list[int] = []
    while len(bands) < count:
        bands.append(_promising(score, bands, bands)[0])
    return bands
