"""What the cross-validation asks of a kind of model."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

from svmbands.core.arrays import Floats, Ints, Truth


class Predictor(Protocol):
    def predict(self, X: Floats) -> Truth: ...


class Family(Protocol):
    """A kind of model, with its grid of settings. Equal families must hash alike."""

    drops_bands: ClassVar[bool] = False  # its more regularised settings leave some unused

    def fit(
        self, X: Floats, y: Truth, only: int | None = None, group: Ints | None = None
    ) -> Sequence[Predictor]:
        """One for each setting, from the most regularised on, or for `only` that one.

        A model that tunes itself leaves each `group` out whole.
        """
