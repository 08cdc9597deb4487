"""`svmbands run`: checking the config, running Snakemake, and printing the answer."""

import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from svmbands.runner.compiler import is_compiled
from svmbands.runner.options import MODE_VARIABLE, config_variable, report_path
from svmbands.runner.package_paths import HOME, snakefile
from svmbands.runner.workers import workers


def run_workflow(
    configs: Sequence[Path], cores: int | None, slurm: bool, options: Sequence[str]
) -> None:
    """Run the workflow in this process, and exit with Snakemake's status.

    Without `options`, the jobs' own messages show the progress.
    """
    mode = "options" if options else "cluster" if slurm else "quiet"
    absolute = [path.absolute() for path in configs]
    os.environ.update(config_variable(absolute) | {MODE_VARIABLE: mode})
    if mode == "quiet" and _has_cache_folder() and is_compiled():
        workers()  # started early, to load their libraries while this process checks the config
    gc.disable()  # imports leave next to no garbage

    from svmbands.report.answer.console import closing_lines
    from svmbands.runner.snakefile import hand_over
    from svmbands.study.load import load_study

    output = Path.cwd()
    # Overrides may mend the config or move the output, so then the Snakefile has the last word.
    if not (all(map(Path.is_file, configs)) and {"--config", "-C", "--configfile"} & set(options)):
        study = load_study(*configs)
        hand_over(absolute, study)
        output = Path(study.output)
    if not _has_cache_folder():
        spare = str(output / ".snakemake" / "cache")
        os.environ["XDG_CACHE_HOME"] = spare
        os.environ.setdefault("MPLCONFIGDIR", spare)

    from snakemake.cli import main

    gc.freeze()
    gc.enable()
    sys.argv[1:] = _arguments(cores, slurm, options)
    try:
        main()
    except SystemExit as end:
        if not end.code and mode != "options":
            print(closing_lines(output))
        gc.freeze()  # or Python would end by walking all that was imported
        raise


def _arguments(cores: int | None, slurm: bool, options: Sequence[str]) -> list[str]:
    arguments = ["--snakefile", snakefile()]
    if slurm:
        arguments += ["--profile", str(HOME / "workflow" / "profiles" / "slurm")]
    if cores or not slurm:
        arguments += ["--cores", str(cores or "all")]
    # A profile may leave out params, and then a changed config would keep its old results.
    # These are the triggers of the workflow's own profile, which Snakemake would announce.
    arguments += ["--rerun-triggers", "mtime", "params", "input", "software-env"]
    arguments += ["--workflow-profile", "none"]
    # The Snakefile takes a lock of its own, and so few jobs need no solver to order them.
    arguments += ["--rerun-incomplete", "--nolock", "--scheduler", "greedy", *options]
    if report_path(options) == "report.html":
        arguments += ["--report", "snakemake-report.html"]
    if not options and not slurm:
        arguments += ["--quiet", "rules", "host", "progress"]
    return arguments


def _has_cache_folder() -> bool:
    """Return whether the user's cache folder can be written.

    Snakemake, Numba and matplotlib each want a cache, and the home folder may be read-only.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    nearest = next(folder for folder in (cache, *cache.parents) if os.path.lexists(folder))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
