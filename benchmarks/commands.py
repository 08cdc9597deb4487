"""Running the command as a user does, and measuring it."""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def svmbands(folder, *arguments, package=None):
    """`package` is the folder of another version to run."""
    environment = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    words, log = [sys.executable, "-m", "svmbands", *map(str, arguments)], folder / "messages.txt"
    with log.open("w") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env=environment, stdout=messages, stderr=messages
        )
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, log.read_text()
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def run(folder, *, package=None, **config):
    (folder / "config.yaml").write_text(json.dumps({"output": "out", **config}))
    return svmbands(folder, "run", package=package)


def write_table(folder, spectra, labels):
    """Gives the config's `table`."""
    lines = [",".join(["kind", *(f"{400 + band} nm" for band in range(spectra.shape[1]))])]
    for label, spectrum in zip(labels, spectra, strict=True):
        lines.append(",".join([f"kind{label}", *(f"{value:.5f}" for value in spectrum)]))
    (folder / "table.csv").write_text("\n".join(lines))
    return {"file": "table.csv", "label": "kind"}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
