"""Random streams that depend on names, not on the order in which jobs run."""

import zlib

import numpy as np


def named_rng(seed: int, *names: str) -> np.random.Generator:
    return np.random.default_rng([seed, *(zlib.crc32(name.encode()) for name in names)])
