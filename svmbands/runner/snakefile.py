"""What the Snakefile asks of the package. `workflow` is Snakemake's object of that name."""

import gc
import hashlib
import json
import logging
import math
import os
import shutil
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from svmbands.config.values import as_list
from svmbands.core.console import print_as_utf8
from svmbands.errors import InputError
from svmbands.report.answer.console import closing_lines
from svmbands.runner.compiler import MOST_INTERPRETED, compile_in_background, is_compiled
from svmbands.runner.folder import OutputFolder
from svmbands.runner.locks import BOOKKEEPING, was_left
from svmbands.runner.options import MODE_VARIABLE, config_paths, report_path
from svmbands.runner.package_paths import BUNDLE, HOME, PACKAGE
from svmbands.runner.workers import Workers, stop_on_sigterm, workers
from svmbands.storage.atomic import write_text, writing
from svmbands.storage.work import decode, encode
from svmbands.study.load import load_study
from svmbands.study.study import Study

_CHECKED: dict[tuple[Path, ...], Study] = {}  # by its configs
_SNAKEMAKE_LOG = logging.getLogger("snakemake.logging")


def hand_over(configs: Sequence[Path], study: Study) -> None:
    """Keep a checked study, so that the Snakefile need not load these configs again."""
    _CHECKED[tuple(configs)] = study


def study_for(workflow: Any, config: Mapping[str, Any]) -> Study:
    """Return the checked study. A cluster's job gets it as it was when the run began."""
    print_as_utf8()
    with errors_as_messages():
        frozen = os.environ.get(_study_variable(workflow, config))
        if frozen and not workflow.is_main_process:
            study: Study = decode(json.loads(Path(unquote(frozen)).read_bytes()))
            return study
        if workflow.modifier.is_main_snakefile():
            if os.environ.get(MODE_VARIABLE) == "quiet":
                _SNAKEMAKE_LOG.addFilter(lambda record: record.levelno >= logging.WARNING)
            # Snakemake's YAML misreads `1e-3` and `NO`, so the file is read again.
            default = Path("config.yaml") if Path("config.yaml").exists() else HOME / "config.yaml"
            files = workflow.overwrite_configfiles or config_paths() or [default]
            overrides = dict(workflow.config_settings.config)
        else:
            overrides = dict(config)
            files = as_list(overrides.pop("config_file", []))
        paths = tuple(map(Path, files))
        is_checked = paths in _CHECKED and not overrides
        study = _CHECKED.pop(paths) if is_checked else load_study(*paths, overrides=overrides)
        if workflow.modifier.is_main_snakefile():
            # Snakemake is about to make this folder, and would not explain a failure.
            with writing(Path(study.output, ".snakemake", "log")):
                pass
        return study


def workers_for(study: Study) -> Workers:
    """Return the workers. On a first run, they do not wait for the solver to be compiled.

    A small table's loops are then interpreted. Others are compiled beside the first jobs.
    """
    if not is_compiled():
        size = (study.input.n_values or math.inf) * max(1, len(study.classes) - 1)
        compile_in_background(can_wait=size <= MOST_INTERPRETED)
        if size <= MOST_INTERPRETED:
            os.environ["NUMBA_DISABLE_JIT"] = "1"
        else:
            print("The first run after installing compiles the solver.", file=sys.stderr)
    return workers()


def job_param(study: Study, names: Sequence[str], **wildcards: str) -> dict[str, Any]:
    """Return a rule's only param, which holds the named settings and a digest of the code.

    It is a single dict of plain values because Snakemake overlooks changes in other objects, in the
    middle of arrays, and between two params that swap their values.
    """
    settings = study.job_settings(**wildcards)
    return {"code": _code_digest(), "named": {name: encode(settings[name]) for name in names}}


def frozen_study(study: Study) -> tuple[Path, str]:
    """Return the path of the file from which a cluster's jobs read the study, and its text."""
    text = json.dumps(encode(study))
    return Path(study.output, BOOKKEEPING, f"study_{_digest(text.encode())}.json"), text


class Hooks:
    """What happens before and after a run. `planned` holds the path of all that the rules write."""

    def __init__(
        self, workflow: Any, config: Mapping[str, Any], study: Study, planned: list[str]
    ) -> None:
        self.workflow, self.root = workflow, Path(study.output)
        self.mode = os.environ.get(MODE_VARIABLE)
        self.is_claimed = False
        if not workflow.is_main_process:
            return
        self.frozen, self.text = frozen_study(study)
        names = {_name_in(self.root, path) for path in (*planned, str(self.frozen))}
        # Only declared variables reach a cluster's jobs, and Snakemake does not escape them.
        os.environ[_study_variable(workflow, config)] = quote(str(self.frozen))
        workflow.register_envvars(_study_variable(workflow, config))
        with errors_as_messages():
            self.folder = OutputFolder(self.root, names, study.files)
            if (report := report_path(sys.argv)) and _name_in(self.root, report) in names:
                raise InputError(
                    f"--report would overwrite {self.root / report}, which is a result of this "
                    "run. Name another file, as in --report snakemake-report.html."
                )
        if self.mode == "quiet":
            _SNAKEMAKE_LOG.addFilter(self._is_news)
        if workflow.output_settings.dryrun:
            return
        if not workflow.modifier.is_main_snakefile():
            self.start()  # Snakemake does not call a module's hooks
        elif was_left(self.root):  # Snakemake's own locks outlive kill -9
            shutil.rmtree(self.root / ".snakemake" / "locks", ignore_errors=True)

    def start(self) -> None:
        """Claim the output folder, and write the study there for a cluster's jobs."""
        if self.is_claimed:  # a parent workflow may call a module's hook too
            return
        with errors_as_messages():
            self.folder.claim()
            write_text(self.frozen, self.text)
        self.is_claimed = True
        stop_on_sigterm()

    def succeed(self) -> None:
        """Record the results, and print the closing lines if every result is up to date.

        In the modes "quiet" and "cluster", `svmbands run` prints those lines itself.
        """
        if self.is_claimed:
            self.folder.note_results()
        is_whole = any(job.rule.name == "all" for job in self.workflow.dag.finished_jobs)
        if is_whole and not self.workflow.touch and self.mode in (None, "options"):
            print(closing_lines(self.root))
        if self.workflow.modifier.is_main_snakefile():
            _hasten_exit()

    def fail(self) -> None:
        """End on the jobs' own errors, which Snakemake's account would bury."""
        if self.is_claimed:
            self.folder.note_results()
        errors = self.folder.job_errors()
        if not errors or self.mode != "quiet":
            advice = "The run stopped. Run it again to carry on from where it was."
            print("\n".join(errors) or advice, file=sys.stderr)

    def _is_news(self, record: logging.LogRecord) -> bool:
        """Return whether to show a record of Snakemake's log, which ends once a job has failed.

        Snakemake's account of a failed job adds nothing to the job's own message.
        """
        return not (self.is_claimed and self.folder.job_errors())


def _hasten_exit() -> None:
    for thread in threading.enumerate():  # Snakemake's rate limit leaves a timer of a second
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()  # or Python would end by walking all that was imported


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """End the process with only the message of any InputError that the block raises."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")  # Snakemake would show any other exception as a traceback


def _name_in(root: Path, path: str) -> str:
    """Return a path relative to `root`, with forward slashes on every system.

    An output folder may then be moved from one system to another.
    """
    return Path(os.path.relpath(path, root)).as_posix()


def _study_variable(workflow: Any, config: Mapping[str, Any]) -> str:
    """Return the name of the environment variable that holds the frozen study's path.

    A parent workflow may use the module several times with different configs, so each gets a name.
    """
    if workflow.modifier.is_main_snakefile():
        return "SVMBANDS_STUDY"
    return f"SVMBANDS_STUDY_{_digest(repr(config).encode())}"


@cache
def _code_digest() -> str:
    """Return a digest of the package, the rules and the scripts.

    It is the same for a checkout and for an installation.
    """
    package = (path for path in PACKAGE.rglob("*") if BUNDLE not in path.parents)
    files = sorted(
        path for path in package if path.suffix in (".py", ".csv", ".html", ".css", ".js")
    )
    files += sorted(HOME.glob("scripts/**/*.py")) + sorted(HOME.glob("workflow/rules/**/*.smk"))
    return _digest(b"".join(path.read_bytes() for path in [*files, HOME / "Snakefile"]))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
