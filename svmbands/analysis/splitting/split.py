"""A study's sides, and the test set that a user gives."""

from dataclasses import dataclass, field

import numpy as np

from svmbands.core.arrays import Bools, Ints
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.errors import InputError
from svmbands.sources.base import require_every_class
from svmbands.study.plans import DatasetPlan


@dataclass(frozen=True, eq=False)
class Split:
    """Each pixel's side, and the groups that later steps keep whole."""

    by: list[str]  # for each class
    kept: Bools  # False beside the test set, where related to it, or where pixels were thinned
    is_test: Bools
    group: Ints  # what cross-validation holds out together
    unit: Ints  # what intervals resample
    unit_name: str
    is_thinned: bool = False  # so that specimens weigh the same
    has_whole_units: bool = True  # a sample may fail as a whole, as a block or a frame seldom does
    repeats: int = 0  # the rows or specimens that were found to be related to others
    notices: list[Notice] = field(default_factory=list)

    @property
    def in_gap(self) -> Bools:
        return ~self.kept & (not self.is_thinned)

    @property
    def is_training(self) -> Bools:
        return self.kept & ~self.is_test


def require_pixels(pixels: PixelSet, classes: list[str]) -> None:
    counts = np.bincount(pixels.label, minlength=len(classes))
    require_every_class(dict(zip(classes, counts.tolist(), strict=True)), "any file")


def given_sides(
    pixels: PixelSet, classes: list[str], plan: DatasetPlan, *, tests_every_class: bool
) -> Bools | None:
    """Which pixels are in the user's own test set, if there is one. A table marks its own rows."""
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
