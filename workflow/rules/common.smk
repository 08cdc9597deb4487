"""Shared by all rules. Each rule is declared once for each of its jobs in the run's plan.

Scripts start through `shell`, because `script` fails when Python's path has a space in it.
"""

import sys
from pathlib import Path

from svmbands.core.layout import job_name

ENVIRONMENT = str(Path(HOME, "environment.yml"))


def rule_name(job):
    return job_name(job.rule, job.part).replace("-", "__").replace(".", "___")


def command(job):
    """A function, so that Snakemake does not look for wildcards in the paths."""
    script = str(Path(HOME, "scripts", f"{job.rule}.py"))
    return lambda wildcards: [sys.executable, "-P", script]


def figures(job):
    """Each figure as a PDF, and as a PNG that `snakemake --report` shows."""
    for name, ids in job.figures:
        yield RUN.figure(name, ids, "pdf")
        yield report(
            RUN.figure(name, ids, "png"),
            caption=str(Path(HOME, "workflow", "report", f"{name}.rst")),
            category="Pairs" if len(ids) == 2 else "All classes",
            labels={"figure": name, "classes": " against ".join(ids) or "all"},
        )


def shared_threads(wildcards):
    """One for each fold at most, leaving half of the cores to the pairs."""
    return min(3, max(1, (workflow.resource_settings.cores or 4) // 2))
