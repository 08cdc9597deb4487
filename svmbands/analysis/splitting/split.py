"""A study's sides, and the test set that a user gives."""

from dataclasses import dataclass, field, replace

import numpy as np

from svmbands.core.arrays import Bools, Ints
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.errors import InputError
from svmbands.sources.base import require_every_class
from svmbands.study.plans import DatasetPlan


@dataclass(frozen=True, eq=False)
class Sides:
    """What one fold tests, and what it trains on."""

    kept: Bools
    is_test: Bools
    group: Ints


@dataclass(frozen=True, eq=False)
class Split:
    """Each pixel's side, and the groups that later steps keep whole.

    With folds, every pixel is on the training side, which is that of the stored model.
    """

    by: list[str]  # for each class
    kept: Bools  # False beside the test set, where related to it, or where pixels were thinned
    is_test: Bools
    group: Ints  # what cross-validation holds out together
    unit: Ints  # what confidence intervals treat as independent
    unit_name: str
    is_thinned: bool = False  # so that specimens weigh the same
    has_whole_units: bool = True  # a sample may fail as a whole, as a block or a frame seldom does
    repeats: int = 0  # the rows or specimens that were found to be related to others
    notices: list[Notice] = field(default_factory=list)
    sample: Ints | None = None  # of each row of a table: the scans of one sample share a number
    folds: list[Sides] = field(default_factory=list)

    @property
    def fold(self) -> Ints:
        """Return the fold that tests each pixel, from 1. Without folds, all have 0."""
        fold = np.zeros(len(self.kept), dtype=int)
        for number, sides in enumerate(self.folds, 1):
            fold[sides.is_test] = number
        return fold

    def of_fold(self, number: int) -> "Split":
        """Return the hold-out that tests this fold, counting from 1."""
        return replace(self, **vars(self.folds[number - 1]), folds=[])

    def take(self, rows: Ints) -> "Split":
        """Return the split of these rows, which may be repeated."""
        folds = [Sides(f.kept[rows], f.is_test[rows], f.group[rows]) for f in self.folds]
        return replace(
            self,
            kept=self.kept[rows],
            is_test=self.is_test[rows],
            group=self.group[rows],
            unit=self.unit[rows],
            sample=None if self.sample is None else self.sample[rows],
            folds=folds,
        )

    @property
    def in_gap(self) -> Bools:
        """Return which pixels were left out to keep the sides apart; none, if some were thinned."""
        return ~self.kept & (not self.is_thinned)

    @property
    def is_training(self) -> Bools:
        """Return which pixels are trained on."""
        return self.kept & ~self.is_test


def require_pixels(pixels: PixelSet, classes: list[str]) -> None:
    """Refuse the pixels if some class has none."""
    counts = np.bincount(pixels.label, minlength=len(classes))
    require_every_class(dict(zip(classes, counts.tolist(), strict=True)), "any file")


def given_sides(
    pixels: PixelSet, classes: list[str], plan: DatasetPlan, *, tests_every_class: bool
) -> Bools | None:
    """Return which pixels are in the user's own test set, or None if there is no such set.

    A table marks its own test rows. Other pixels are tested if their cube is listed.
    """
    if not plan.split.test:
        return None
    is_listed = np.isin([file.name for file in pixels.provenance.files], plan.test_cubes)
    is_test = is_listed[pixels.file] if pixels.is_test is None else pixels.is_test
    trained, tested = (np.bincount(pixels.label, side) for side in (~is_test, is_test))
    if few := [repr(name) for name, count in zip(classes, trained, strict=True) if count < 2]:
        raise InputError(
            f"split.test leaves fewer than 2 spectra of {', '.join(few)} to train on. Test on "
            "fewer, or leave the class out with 'ignore'."
        )
    if not (tested.all() if tests_every_class else tested.any()):
        raise InputError(
            f"split.test holds no usable pixel of {classes[tested.argmin()]!r}. Choose another."
        )
    return is_test
