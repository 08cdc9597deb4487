"""Running the command as a user does, and measuring it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
RELEASE, RELEASE_COMMIT = "0.2.0", "1eb22a4"

# A process inherits the peak memory of the one that starts it, so a small one goes between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024e-6)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def svmbands(folder, *arguments, package=None):
    """`package` is the folder of another version to run."""
    environment = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    words = [sys.executable, "-c", MEASURE, sys.executable, "-m", "svmbands", *map(str, arguments)]
    with (log := folder / "messages.txt").open("w") as messages:
        done = subprocess.run(
            words, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=messages, check=False
        )
    assert done.returncode == 0, log.read_text()
    return Cost(*map(float, done.stdout.split()))


def run(folder, *, package=None, **config):
    (folder / "config.yaml").write_text(json.dumps({"output": "out", **config}))
    return svmbands(folder, "run", package=package)


def checked_out(folder):
    """The last release, as a `package` to run."""
    release = Path(folder, "release")
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, release], check=True)
    subprocess.run(["git", "checkout", "--quiet", RELEASE_COMMIT], cwd=release, check=True)
    return release


def write_table(folder, spectra, labels):
    """Gives the config's `table`. Labels that are no integers are the values of a quantity."""
    key, word = ("value", "") if labels.dtype.kind == "f" else ("label", "kind")
    lines = [",".join(["kind", *(f"{400 + band} nm" for band in range(spectra.shape[1]))])]
    for label, spectrum in zip(labels, spectra, strict=True):
        lines.append(",".join([f"{word}{label}", *(f"{value:.5f}" for value in spectrum)]))
    (folder / "table.csv").write_text("\n".join(lines))
    return {"file": "table.csv", key: "kind"}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
