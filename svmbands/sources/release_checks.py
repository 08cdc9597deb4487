"""Warnings that a release's pixels may not be what the config calls them."""

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.notice import Notice
from svmbands.core.provenance import FileCount
from svmbands.gas.agreement import Agreement

_GREY = 0.1  # sharpness; gases have 0.3 or more, and vehicles and cloud under 0.07
_CLOSER = 0.6  # another gas's spectrum fits clearly better at this share of the angle


def reference_notices(
    name: str, agreement: Agreement, references: dict[str, Floats]
) -> list[Notice]:
    """`references` hold what each gas that has a spectrum should look like, thin and thick."""
    gas, features = agreement.gas, agreement.features
    if gas is None:
        return []
    angles = {
        other: float(np.degrees(np.arccos(np.abs(features.cosines(rows, gas)).max().clip(max=1))))
        for other, rows in references.items()
    }
    nearest = min(angles, key=angles.__getitem__, default=name)
    if name not in references:
        if features.sharpness(gas) >= _GREY:
            return []
        message = (
            f"What changes in the cubes of {name} has no spectral features, like a vehicle, smoke "
            "or a shadow. Look at its plume figure, and give the gas's spectrum in 'references'."
        )
        return [Notice("not-the-gas", message)]
    fits = {
        other: any(features.alike(gas, row) for row in references[other])
        for other in (name, nearest)
    }
    rival = fits[nearest] and angles[nearest] < _CLOSER * angles[name]
    if fits[name] and not rival:
        return []
    message = (
        f"The plume of {name} is unlike its reference spectrum: they are {angles[name]:.0f}° apart"
    )
    message += f", and that of {nearest} only {angles[nearest]:.0f}°" if rival else ""
    remedy = "Check that the cubes and the spectrum are of this gas, and the spectrum's 'unit'."
    return [Notice("not-the-gas", f"{message}. {remedy}")]


def frame_notices(name: str, counts: list[FileCount], other_gas: list[bool]) -> list[Notice]:
    """`other_gas` says which frames show a change that is as sharp as the gas, but unlike it."""
    notices = []
    for count, other in zip(counts, other_gas, strict=True):
        if other:
            message = (
                f"{count.name} shows a gas unlike that in the other cubes of {name}, which was "
                "left out. Check that the cube belongs to this release."
            )
            notices.append(Notice("not-the-gas", message))
        elif not count.pixels:
            message = f"No plume was found in {count.name} ({name}), so it gave no pixels."
            notices.append(Notice("no-plume", message))
    return notices
