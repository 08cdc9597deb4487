"""How the time to read a folder grows with its spectra: `make bench-folders`."""

import tempfile
import timeit
from pathlib import Path

import numpy as np

from benchmarks.commands import header, row
from svmbands.io.table import read_table
from tests.io.vendors import asd

NM = np.arange(350, 2501)


def write(folder, count, suffix):
    rng = np.random.default_rng(0)
    for number in range(count):
        path = folder / "ab"[number % 2] / f"leaf{number}.{suffix}"
        path.parent.mkdir(exist_ok=True)
        values = rng.random(len(NM))
        if suffix == "asd":
            path.write_bytes(asd(values, version=1))
        else:
            np.savetxt(path, np.c_[NM, values], "%.5g", "\t", header="nm\tReflectance")


def seconds(count, suffix):
    with tempfile.TemporaryDirectory() as scratch:
        write(folder := Path(scratch), count, suffix)
        return min(timeit.repeat(lambda: read_table(folder), number=1, repeat=3))


if __name__ == "__main__":
    header("Files of 2,151 points", "200 (s)", "2,000 (s)", "Ratio")
    for suffix in ("asd", "txt"):
        few, many = seconds(200, suffix), seconds(2000, suffix)
        row(suffix, f"{few:.2f}", f"{many:.2f}", f"{many / few:.1f}")
