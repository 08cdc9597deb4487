"""Finding and starting the Snakefile."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from svmbands.inputs.study import load_study
from svmbands.report.console import closing_table
from svmbands.stages.workflow import CONFIG_VARIABLE, workflow_home


def run_workflow(config: Path, cores: str | None, slurm: bool, options: Sequence[str]) -> int:
    """Snakemake's exit status."""
    if not config.is_file() or "--config" not in options:
        output = load_study(config).output
    else:  # the overrides may mend the config or move the output, so Snakemake has the last word
        output = None
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(workflow_home() / "Snakefile")]
    if slurm:
        command += ["--profile", str(workflow_home() / "workflow" / "profiles" / "slurm")]
    if cores or not slurm:
        command += ["--cores", cores or "all"]
    if not options:
        command += ["--quiet", "rules", "host"]
    command += ["--rerun-incomplete", *options]
    environment = os.environ | {CONFIG_VARIABLE: str(config.absolute())}
    status = subprocess.run(command, env=environment, check=False).returncode
    if status == 0 and output and not {"-n", "--dry-run", "--lint", "--dag"} & set(options):
        print(closing_table(output))
    return status
