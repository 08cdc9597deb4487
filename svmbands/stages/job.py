"""Running one stage as a job: SCRIPT TASK LOG THREADS."""

import json
import logging
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

from threadpoolctl import threadpool_limits

from svmbands.core.layout import Layout
from svmbands.errors import InputError
from svmbands.io.atomic import writing
from svmbands.io.store import from_plain
from svmbands.stages.folder import lock_for_job

_log = logging.getLogger("svmbands")


def run_job(stage: Callable[..., None]) -> None:
    """Call `stage(task, layout)`, with `threads` too if it takes them."""
    task_file, log = map(Path, sys.argv[1:3])
    root = log.parents[1]
    hints, started = get_type_hints(stage), time.perf_counter()
    extra: dict[str, Any] = {"threads": int(sys.argv[3])} if "threads" in hints else {}
    logging.raiseExceptions = False  # a full disk is reported once, by the write that matters
    _log.setLevel(logging.DEBUG)
    console = logging.StreamHandler()
    console.setLevel(logging.INFO)
    _log.addHandler(console)
    try:
        lock_for_job(root)
        with writing(log):
            _log.addHandler(logging.FileHandler(log, "w", encoding="utf-8"))
        task = from_plain(hints["task"], json.loads(task_file.read_bytes())["task"])
        # Threads of BLAS would make the last digits depend on the number of cores.
        with threadpool_limits(1):
            stage(task, Layout(root), **extra)
    except InputError as error:
        _log.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        _log.exception("This is a fault in svmbands, not in your data:")
        sys.exit(1)
    _log.debug("Done in %.1f s, with a peak of %d MB.", time.perf_counter() - started, _peak_mb())


def _peak_mb() -> float:
    # On Linux getrusage would report the parent's peak if that was higher.
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
