"""`svmbands run`: starting Snakemake."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from svmbands.runner.home import HOME, snakefile
from svmbands.runner.lifeline import LIFELINE_VARIABLE
from svmbands.runner.options import MODE_VARIABLE, config_variable, report_path

_CANCEL_SECONDS = 10  # a busy scheduler can take several to answer


def run_workflow(
    configs: Sequence[Path], cores: int | None, slurm: bool, options: Sequence[str]
) -> int:
    """Snakemake's exit status. Without `options`, the jobs' own messages show the progress."""
    start = str(HOME / "workflow" / "start.py")
    command = [sys.executable, "-P", start, "--snakefile", snakefile()]
    if slurm:
        command += ["--profile", str(HOME / "workflow" / "profiles" / "slurm")]
    if cores or not slurm:
        command += ["--cores", str(cores or "all")]
    # A profile may leave out params, and then a changed config would keep its old results.
    # These are the triggers of the workflow's own profile, which Snakemake would announce.
    command += ["--rerun-triggers", "mtime", "params", "input", "software-env"]
    command += ["--workflow-profile", "none"]
    # The Snakefile takes a lock of its own, and so few jobs need no solver to order them.
    command += ["--rerun-incomplete", "--nolock", "--scheduler", "greedy", *options]
    if report_path(options) == "report.html":
        command += ["--report", "snakemake-report.html"]
    mode = "options" if options else "cluster" if slurm else "quiet"
    if mode == "quiet":
        command += ["--quiet", "rules", "host", "progress"]
    return _run(command, os.environ | config_variable(configs) | {MODE_VARIABLE: mode})


def _run(command: list[str], environment: dict[str, str]) -> int:
    theirs, ours = os.pipe()
    environment[LIFELINE_VARIABLE] = str(theirs)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    process = subprocess.Popen(command, env=environment, pass_fds=[theirs])
    try:
        return process.wait()
    except KeyboardInterrupt:  # Snakemake got it too, and may be cancelling a cluster's jobs
        with suppress(subprocess.TimeoutExpired):
            process.wait(_CANCEL_SECONDS)
        raise
    finally:
        os.close(ours)
        process.wait()
