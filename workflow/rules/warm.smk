"""Local jobs start as forks of a process that has the libraries loaded."""

import os
import subprocess
import sys
from pathlib import Path

from snakemake.benchmark import benchmarked
from snakemake.script import PythonScript

from svmbands.runner.options import MODE_VARIABLE
from svmbands.runner.warm import warm_starts


def use_warm_starts():
    # A fork imports the main program again, which is safe only for ours and Snakemake's.
    is_command = "snakemake" in Path(sys.argv[0]).parts[-2:] or MODE_VARIABLE in os.environ
    if not (is_command and workflow.modifier.is_main_snakefile() and workflow.local_exec):
        return
    starts, start_afresh = warm_starts(), PythonScript.execute_script

    def execute_script(script, path, edit=False):
        is_elsewhere = script.conda_env or script.container_img or script.env_modules
        job = None if is_elsewhere else starts.start(path)
        if job is None:
            return start_afresh(script, path, edit)
        with benchmarked(job.pid, script.bench_record):
            status = starts.status(job)
        if status:
            raise subprocess.CalledProcessError(status, path)

    PythonScript.execute_script = execute_script
