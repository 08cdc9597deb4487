"""Run a small workflow through Slurm and locally, and compare the numbers: `make slurm`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

CONFIG = "simulate: {gases: [GAA, TEP], size: 64, frames: 3}\nbands: {keep: 3, shared: 3}\n"
ON_SLURM = ["--slurm", "--", "--slurm-no-account", "--slurm-init-seconds-before-status-checks=2"]


def summary(folder, options):
    folder.mkdir()
    (folder / "small.yaml").write_text(CONFIG)
    command = [sys.executable, "-m", "svmbands", "run", "small.yaml", *options]
    subprocess.run(command, cwd=folder, check=True)
    return json.loads((folder / "results" / "small" / "summary.json").read_text())


with tempfile.TemporaryDirectory() as scratch:
    local = summary(Path(scratch, "local"), [])
    remote = summary(Path(scratch, "slurm"), [*ON_SLURM, "--seconds-between-status-checks=2"])
done = subprocess.check_output(["squeue", "--noheader", "--states=COMPLETED"], text=True)
assert done, "Slurm ran no job"
assert remote == local, "the numbers differ"
print(f"Slurm ran {len(done.splitlines())} jobs, and the summary equals that of the local run.")
