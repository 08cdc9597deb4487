"""Refusing a study whose spectra are not all in one unit."""

from collections.abc import Callable

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.errors import InputError
from svmbands.io.limits import listing

_OTHER_UNIT = 20  # as a ratio; per cent against fractions leaves more, and no light does
_FEWEST_BANDS = 4  # in fewer, a spectrum may lie near zero by chance


def check_one_unit(spectra: Floats, label: Ints, name: Callable[[int], str]) -> None:
    """Within a class, no gap in size may be so wide. `name` gives that of a spectrum."""
    sizes = np.linalg.norm(spectra, axis=1)
    for each in np.unique(label) if spectra.shape[1] >= _FEWEST_BANDS else ():
        rows = np.flatnonzero((label == each) & (sizes > 0))
        rows = rows[np.argsort(sizes[rows], kind="stable")]
        steps = sizes[rows[1:]] / sizes[rows[:-1]]
        if steps.max(initial=0) > _OTHER_UNIT:
            odd, usual = sorted(np.split(rows, [steps.argmax() + 1]), key=len)
            ratio = np.median(sizes[odd]) / np.median(sizes[usual])
            raise InputError(
                f"The values of {listing(map(name, np.sort(odd)), 3)} are about {ratio:.3g} times "
                f"those of the rest of their class, such as {name(usual.min())}. Convert them to "
                "one unit, or remove them."
            )
