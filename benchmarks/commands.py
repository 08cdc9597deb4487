"""Running the command as a user does, and measuring it."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
RELEASE, RELEASE_COMMIT = "0.2.0", "1eb22a4"

# A process inherits the peak memory of the one that starts it, so a small one goes between.
# The peak counts only processes that were waited for, and the command does not wait for the server
# that forks its workers. So the process in between adopts all orphans, and waits for them itself.
MEASURE = """
import contextlib, ctypes, os, resource, subprocess, sys, time
PR_SET_CHILD_SUBREAPER = 36
assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
seconds = time.perf_counter() - start
with contextlib.suppress(ChildProcessError):
    while True:
        os.wait()
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024e-6)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    to_answer: float  # the seconds until the bands and their test figure were printed


def svmbands(folder, *arguments, package=None, module="svmbands"):
    """`package` is the folder of another version to run."""
    environment = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    words = [sys.executable, "-c", MEASURE, sys.executable, "-m", module, *map(str, arguments)]
    started, messages, answered = time.perf_counter(), [], {}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=folder, env=environment, **pipes) as command:
        for line in command.stderr:
            messages.append(line)
            if "The checks are to come" in line:
                answered["pairs" if " vs " in line else "shared"] = time.perf_counter() - started
        measured = command.stdout.read()
    assert command.returncode == 0, "".join(messages)
    seconds, megabytes = map(float, measured.split())
    # Where the pairs lead, their last line completes the answer.
    return Cost(seconds, megabytes, answered.get("pairs") or answered.get("shared") or seconds)


def run(folder, *, package=None, by_snakemake=False, **config):
    (folder / "config.yaml").write_text(json.dumps({"output": "out", **config}))
    if not by_snakemake:
        return svmbands(folder, "run", package=package)
    options = [
        "-s",
        (package or ROOT) / "Snakefile",
        "--cores",
        "all",
        "--configfile",
        "config.yaml",
    ]
    return svmbands(folder, *options, package=package, module="snakemake")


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
