"""Starting the Snakefile."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from svmbands.core.home import snakefile
from svmbands.inputs.study import load_study
from svmbands.report.console import closing_table
from svmbands.stages.workflow import CONFIG_VARIABLE

_CHATTER = re.compile(
    r"Select jobs|Execute \d+ jobs|Using shell|Building DAG|Assuming unrestricted|Provided cores"
    r"|Rules claiming|Conda environments|Complete log|\[\w{3} \w{3} .*\]$|$"
)
_RUNS_NOTHING = {"-n", "--dry-run", "--dryrun", "--lint", "--dag", "--rulegraph", "--summary"}


def run_workflow(config: Path, cores: int | None, slurm: bool, options: Sequence[str]) -> int:
    """Snakemake's exit status. Without `options`, the jobs' own messages show the progress."""
    # Overrides may mend the config or move the output, so then the Snakefile has the last word.
    overridden = config.is_file() and {"--config", "-C", "--configfile"} & set(options)
    output = None if overridden else load_study(config).output
    home = Path(snakefile()).parent
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", snakefile()]
    if slurm:
        command += ["--profile", str(home / "workflow" / "profiles" / "slurm")]
    if cores or not slurm:
        command += ["--cores", str(cores or "all")]
    command += ["--rerun-incomplete", "--nolock", *options]  # the Snakefile takes a lock of its own
    environment = os.environ | {CONFIG_VARIABLE: str(config.absolute())}
    if options or slurm:
        status = subprocess.run(command, env=environment, check=False).returncode
    else:
        status = _run_quietly([*command, "--quiet", "rules", "host", "progress"], environment)
    if status == 0 and output and not _RUNS_NOTHING & set(options):
        print(closing_table(output))
    return status


def _run_quietly(command: list[str], environment: dict[str, str]) -> int:
    """Pass Snakemake's messages on, but end on a job's own error, not on the account of it."""
    errors: list[str] = []
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, errors="replace"
    ) as process:
        for line in process.stderr or ():
            if line.startswith("Error: "):
                errors.append(line)
            elif not errors and not _CHATTER.match(line):
                sys.stderr.write(line)
    sys.stderr.writelines(dict.fromkeys(errors))
    if process.returncode and not errors:
        print("The run stopped. Run it again to carry on from where it was.", file=sys.stderr)
    return process.returncode
