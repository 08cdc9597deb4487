"""Not waiting for Numba, which takes seconds to compile the solver on a machine's first run."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from platformdirs import user_cache_dir

from svmbands.runner.package_paths import PACKAGE

_PYTHON = sys.executable  # read here, before the workflow puts quotes around it
# The loop that `compile_loops` compiles last, and the one that takes longest.
_SOURCES = PACKAGE / "solver/kernel/exponential.py", PACKAGE / "solver/linear/pivots.py"
# A table's size is its number of values times (classes - 1). Up to this size, Python runs the
# loops in less time than Numba takes to compile them.
MOST_INTERPRETED = 2000


def is_compiled() -> bool:
    """Return whether Numba's cache holds the loops. It does not import Numba, which is slow."""
    elsewhere = os.environ.get("NUMBA_CACHE_DIR")
    if not elsewhere and not os.access(PACKAGE, os.W_OK):
        elsewhere = user_cache_dir("numba", appauthor=False)  # where Numba then keeps its cache

    def has_index(source: Path) -> bool:
        home = Path(elsewhere).expanduser() if elsewhere else source.parent
        indexes = home.glob(f"*/{source.stem}.*.nbi")
        return any(each.stat().st_mtime >= source.stat().st_mtime for each in indexes)

    return all(map(has_index, _SOURCES))


def compile_in_background(*, can_wait: bool) -> None:
    """Start a process that fills the cache. One that `can_wait` gives way to the jobs.

    It may outlast a short run by some seconds, so that the next run finds the cache full.
    """
    code = "from svmbands.selection.compile import compile_loops; compile_loops()"
    compiler = psutil.Popen(
        [_PYTHON, "-P", "-c", code],
        cwd=tempfile.gettempdir(),  # on Windows, a process keeps its folder from being moved
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    if can_wait:
        with suppress(psutil.Error):
            compiler.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
