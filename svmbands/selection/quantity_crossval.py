"""The cross-validation of each quantity, in the folds and with the searches that all share.

One search, on the values of all quantities, finds the bands. Each quantity then has models of its
own, which are trained and scored on the samples that have its value.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from svmbands.core.arrays import Ints
from svmbands.core.filters import Filters
from svmbands.errors import InputError
from svmbands.selection.criteria.quantity import FEWEST_TO_FIT, of_quantity
from svmbands.selection.crossval import CrossValidation, Other, S
from svmbands.selection.metrics import Rmse
from svmbands.selection.quantity_objective import QuantityObjective
from svmbands.selection.training_set import TrainingSet


def for_each_quantity(joint: CrossValidation[S]) -> list[CrossValidation[S]]:
    """Return a cross-validation for each column of the `joint` one's values."""
    peers = list[CrossValidation[S]]()
    resampled = cache(joint.resampled)  # all quantities ask for the same choices
    columns = range(joint.training.y.shape[1])
    peers.extend(_OfQuantity(joint, column, peers, resampled) for column in columns)
    return peers


def check_each_trainable(
    cv: CrossValidation[Any], names: list[str], count: int | None, key: str
) -> None:
    """Refuse samples that cannot bear `count` bands, naming the quantity if there are several."""
    for peer, name in zip(cv.peers, names, strict=True):
        try:
            peer.objective.check_trainable(peer.training, count, key)
        except InputError as error:
            raise InputError(f"For {name}: {error}" if len(names) > 1 else str(error)) from None
        if len(names) > 1 and not peer.held_out:
            raise InputError(
                f"The training values of {name} all lie in samples that are held out together. "
                "Add values of other samples, or leave it out."
            )


class _OfQuantity(CrossValidation[S]):
    """One quantity's cross-validation, which borrows the folds and searches of the joint one."""

    def __init__(
        self,
        joint: CrossValidation[S],
        column: int,
        peers: list[CrossValidation[S]],
        resampled: Callable[..., list[Filters]],
    ) -> None:
        training = of_quantity(joint.training, column)
        assert isinstance(joint.objective, QuantityObjective)
        super().__init__(
            training,
            replace(joint.objective, metric=Rmse.of(training.y)),
            joint._search_by,
            joint.features,
            tolerance=joint.tolerance,
            seed=joint.seed,
            threads=joint.threads,
        )
        self._joint, self._column, self._peers = joint, column, peers
        self._resampled = resampled
        self.pixels, self.rounds = of_quantity(joint.pixels, column), joint.rounds

    @cached_property
    def search(self) -> S:
        """Return the search that all quantities share."""
        return self._joint.search

    def with_wrapped_search(self, extend: Callable[[S], Other]) -> CrossValidation[Other]:
        """Return this quantity's view of the joint cross-validation with an extended search."""
        others = for_each_quantity(self._joint.with_wrapped_search(extend))
        for other, peer in zip(others, self.peers, strict=True):
            other._tried = peer._tried
        return others[self._column]

    @cached_property
    def held_out(self) -> list[Ints]:
        """Return the rows that each fold holds out, among those that have this quantity."""
        return list(self._held_by_joint_fold.values())

    def resampled(self, choose: Callable[[TrainingSet], Filters], count: int) -> list[Filters]:
        """Return the sets that are chosen on random subsets, which all quantities share."""
        return self._resampled(choose, count)

    def quick_search(self, pixels: TrainingSet) -> Any:
        """Return the joint search on these pixels, with less effort."""
        return self._joint.quick_search(pixels)

    def _choices(self, count: int) -> list[Filters]:
        by_joint_fold = self._joint._choices(count)
        self._chosen_by_fold[count] = [by_joint_fold[fold] for fold in self._held_by_joint_fold]
        return self._chosen_by_fold[count]

    def typical(self, count: int) -> Filters:
        """Return the set of `count` that is typical of the joint search's folds."""
        return self._joint.typical(count)

    @cached_property
    def _held_by_joint_fold(self) -> dict[int, Ints]:
        """Return the rows of `pixels` in each fold that leaves values to test and to train on."""
        is_known = np.isfinite(self._joint.pixels.y[:, self._column])
        places = np.cumsum(is_known) - 1
        by_fold = (places[held[is_known[held]]] for held in self._joint.held_out)
        most = len(self.pixels.y) - FEWEST_TO_FIT
        return {fold: held for fold, held in enumerate(by_fold) if 0 < len(held) <= most}
