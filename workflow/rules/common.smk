"""What all rules share."""

import os
import sys
import time
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from svmbands.core.names import figure_stem
from svmbands.core.console import quoted
from svmbands.runner.snakefile import job_param

# Snakemake does not quote the interpreter's path when it starts a script.
if os.path.exists(sys.executable):
    sys.executable = quoted(sys.executable)

SOURCES = list(STUDY.input.sources)
PARENT_RULES = set(workflow.rules)

# Snakemake sees a changed setting only by its records of the last run. If those were deleted, this
# file went with them. Made anew, it is newer than every result, and so all jobs run again.
RECORDS = ".snakemake/records_begin"
if not os.path.exists(RECORDS):
    os.makedirs(".snakemake", exist_ok=True)
    Path(RECORDS).touch()


wildcard_constraints:
    source=r"[^/]+",
    batch=r"\d+",
    part=r"\d+",


def out(path):
    """A path in the output folder, which is the working directory except in a module."""
    return os.path.relpath(os.path.join(STUDY.output, path))


def settings(*names, **fixed):
    """All that a job is told of the study. It runs again whenever one of these changes."""
    return lambda wildcards: job_param(STUDY, names, **wildcards, **fixed)


def user_files(source):
    """The files that Snakemake can take as inputs. `settings` watches all of them.

    It reads {x} and <x> in a name as variables, and fails a job whose input is dated in the future.
    """
    stamps = STUDY.input.sources[source].stamps
    paths = {stamp.path for stamp in stamps if stamp.modified_ns <= time.time_ns()}
    return sorted(path for path in paths if not set(path) & set("{}<>"))


def files_of(source):
    return MADE_FILES.get(source) or [RECORDS, *user_files(source)]


def source_files(wildcards):
    return files_of(wildcards.source)


def starting_environment(wildcards):
    """Under --use-conda too, jobs run in the environment that holds svmbands.

    Without it none is named, since Snakemake would call `conda`, which micromamba does not bring.
    """
    uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return sys.prefix if uses_conda and Path(sys.prefix, "conda-meta").is_dir() else None


def figure(name, *ids):
    """A figure as a PNG, which `snakemake --report` shows, and as a PDF."""
    stem = out(f"figures/{figure_stem(name, ids)}")
    png = report(
        f"{stem}.png",
        caption=f"../report/{name}.rst",
        category="Pairs" if len(ids) == 2 else "All classes",
        labels={"figure": name, "classes": " against ".join(ids) or "all"},
    )
    return [png, f"{stem}.pdf"]


def pair_figures(pairs):
    drawn = [(name, pair) for pair in pairs for name in ("weights", "spectra")]
    drawn += [("path", pair) for pair in pairs if pair in STUDY.featured_pairs]
    return [file for name, pair in drawn for file in figure(name, *STUDY.ids(pair))]


def figures(*names):
    return [file for name in names for file in figure(name)]


def planned_files():
    """Every file that the rules write for this study."""
    our_rules = [rule for rule in workflow.rules if rule not in PARENT_RULES]
    jobs = [{"source": source} for source in SOURCES] + [{"batch": n} for n in STUDY.batches]
    jobs += [{"part": n} for n in STUDY.split_batches] + [{}]
    return [
        str(path.apply_wildcards(wildcards))
        for rule in our_rules
        for wildcards in [job for job in jobs if set(job) == set(rule.wildcard_names)]
        for path in rule.products()
    ]


# The rules of the study's input, and those of the shared bands, add to these.
MADE_FILES = {}  # by source, where the workflow makes them
MODEL = []
DATA_FIGURES = figures("steps")  # which need no training
REPORT_INPUTS = {}  # work files, by the names under which sections ask for them
SHARED_FIGURES = []
REPORT_FIGURES = []
TABLES = ["weights", "bands", "substitutes"]
if not STUDY.input.task.is_quantity:
    TABLES += ["accuracy"]
