"""What the Snakefile asks of the package."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from svmbands.core.layout import Layout
from svmbands.errors import InputError
from svmbands.inputs.study import load_study
from svmbands.report.console import closing_table
from svmbands.stages import folder
from svmbands.stages.plan import Job, plan_jobs

CONFIG_VARIABLE = "SVMBANDS_CONFIG"  # how `svmbands run` names the config


class Run:
    """One reading of the Snakefile. Bad input ends the process with a message alone."""

    def __init__(
        self, config_files: Sequence[str | Path], overrides: Mapping[str, Any], *, is_main: bool
    ) -> None:
        """`is_main` is False in the copies of Snakemake that a cluster starts for single jobs."""
        try:
            if len(config_files) > 1:
                raise InputError("Configs are never merged. Give one --configfile.")
            self.study = load_study(Path(config_files[0]) if config_files else None, overrides)
            self.output, self.all_jobs = self.study.output, plan_jobs(self.study)
            if is_main:
                folder.lock_for_run(self.output)
                folder.claim(self.output, self.all_jobs, self.study.sources.files)
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            os._exit(1)  # Snakemake would turn any exception into a traceback

    @classmethod
    def standalone(
        cls, given: Sequence[str | Path], overrides: Mapping[str, Any], home: str, *, is_main: bool
    ) -> "Run":
        """Reads the config file again, since Snakemake's YAML misreads `1e-3` and `NO`."""
        default = Path("config.yaml") if Path("config.yaml").exists() else Path(home, "config.yaml")
        run = cls(given or [os.environ.get(CONFIG_VARIABLE, default)], overrides, is_main=is_main)
        if is_main:  # whoever holds our own lock knows that these were left by a killed run
            shutil.rmtree(run.output / ".snakemake" / "locks", ignore_errors=True)
        return run

    @classmethod
    def as_module(cls, config: Mapping[str, Any], *, is_main: bool) -> "Run":
        overrides = dict(config)
        files = [overrides.pop("config_file")] if "config_file" in overrides else []
        return cls(files, overrides, is_main=is_main)

    def jobs(self, rule: str) -> list[Job]:
        return [job for job in self.all_jobs if job.rule == rule]

    def path(self, path: Path | str = ".") -> str:
        """A path in the output folder, as seen from Snakemake's working directory."""
        return os.path.relpath(self.output / path)

    def inputs(self, job: Job) -> list[str]:
        return [self.path(path) for path in job.inputs]

    def outputs(self, job: Job) -> list[str]:
        return [self.path(path) for path in job.outputs]

    def figure(self, name: str, ids: list[str], suffix: str) -> str:
        return self.path(Layout(Path()).figure(name, *ids, suffix=suffix))

    def targets(self) -> list[str]:
        """Everything but intermediate files."""
        products = [path for job in self.all_jobs for path in job.products]
        return [self.path(p) for p in products if p.parts[0] not in ("work", "simulated")]

    def start(self) -> None:
        folder.sweep(self.output, self.all_jobs, self.study.sources.files)

    def finish(self) -> None:
        if CONFIG_VARIABLE not in os.environ:  # `svmbands run` prints it last of all
            print(closing_table(self.output))
