"""The one form of linear program that both the interior-point and the simplex method solve."""

from typing import NamedTuple

import numpy as np

from svmbands.core.arrays import Floats

JITTERS = (1e-9, 1e-11, 1e-7)  # tried in turn until the gap is certified


class Program(NamedTuple):
    """Minimise linear @ z + sum(max(lower * r, upper * r)) with r = targets - rows @ z.

    Each row is a kink: [0, C] for a pixel's hinge, [-c, c] for a band's absolute value. The dual
    maximises targets @ alpha with rows.T @ alpha = linear and lower <= alpha <= upper, so it has
    one equation an unknown, however many pixels there are.
    """

    rows: Floats
    targets: Floats
    lower: Floats
    upper: Floats
    linear: Floats


def l1_program(scaled_X: Floats, d: Floats, C: Floats, costs: Floats, margins: Floats) -> Program:
    """The L1 SVM in z = (w, b): first a row for each pixel, then one for each band."""
    m, n = scaled_X.shape
    rows = np.zeros((m + n, n + 1))
    np.multiply(scaled_X, d[:, None], out=rows[:m, :n])
    rows[:m, n] = d
    np.fill_diagonal(rows[m:], 1.0)
    return Program(
        rows,
        targets=np.concatenate([margins, np.zeros(n)]),
        lower=np.concatenate([np.zeros(m), -costs]),
        upper=np.concatenate([C, costs]),
        linear=np.zeros(n + 1),
    )


def jittered_margins(m: int, size: float) -> Floats:
    """Margins a hair above 1 and all different, so that tied pixels cannot stall the simplex."""
    return 1.0 + size * np.random.default_rng(0).random(m)


def centre_and_scale(X: Floats) -> tuple[Floats, Floats]:
    """A rough centre and spread of each band. Any values are exact; good ones are well-posed."""
    sample = X[:: max(1, len(X) // 256)]
    centre = sample.mean(axis=0)
    scale = np.abs(sample - centre).mean(axis=0)
    for band in np.flatnonzero(scale <= 1e-13 * np.abs(centre)):
        centre[band] = sample[0, band]
        scale[band] = np.abs(X[:, band] - centre[band]).max() or 1.0
    return centre, scale
