"""Refusing a study whose spectra are not all in one unit."""

from collections.abc import Callable

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.errors import InputError
from svmbands.io.limits import listing

# Mixing per cent with fractions leaves a larger ratio than this, and a change of light does not.
_OTHER_UNIT = 20
_FEWEST_BANDS = 4  # in fewer, a spectrum may lie near zero by chance


def check_one_unit(
    spectra: Floats, label: Ints, name: Callable[[int], str], values: Floats | None = None
) -> None:
    """Refuse a class whose spectra fall into two sets of very different size.

    The spectra are sorted by their norm, and no norm may be over `_OTHER_UNIT` times the one before
    it. `name` returns the name of the spectrum in a row, for the message. `values` are those of any
    quantities, as rows × quantities. A blank, whose values are all near zero, may absorb next to
    nothing, and is not checked.
    """
    if spectra.shape[1] < _FEWEST_BANDS:
        return
    sizes = np.linalg.norm(spectra, axis=1)
    if values is not None:
        amounts = np.nan_to_num(np.abs(values))
        sizes *= (_OTHER_UNIT * amounts > amounts.max(axis=0)).any(axis=1)
    for each in np.unique(label):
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
