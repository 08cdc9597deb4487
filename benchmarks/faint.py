"""How faint a release may be and still be found: the last part of `make bench-plumes`."""

import numpy as np

from benchmarks.commands import header, row
from tests.gas.strangers import plumes, strange_release

header("Strength", "Brightest pixel, in noise", "Frames with a plume, %", "Kept that is plume, %")
for strength in (0.2, 0.1, 0.05, 0.025):
    releases = [strange_release(seed, seed, strength=strength) for seed in range(200, 206)]
    found = np.concatenate([plumes(clear, frames) for clear, frames, _ in releases])
    signals = np.concatenate([signals for *_, signals in releases])
    shares = found.any(axis=(1, 2)).mean(), (signals[found] > 0.1).mean()
    peak = np.median(signals.max(axis=(1, 2)))
    row(strength, f"{peak:.1f}", *(f"{100 * share:.0f}" for share in shares))
