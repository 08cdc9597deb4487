"""Looking after an output folder: one run at a time, and only our own files touched."""

import errno
import fcntl
import hashlib
import json
import os
from pathlib import Path

from svmbands.errors import InputError
from svmbands.io.atomic import scratch_path, write_text, writing
from svmbands.io.store import plain
from svmbands.stages.plan import Job

_HOME = ".svmbands"


def lock_for_run(root: Path) -> None:
    """Held until this process ends, however it ends, so no stale lock can stay behind."""
    if _lock(root, "run", fcntl.LOCK_EX | fcntl.LOCK_NB) is None:
        raise InputError(
            f"Another run is using {root}. Wait for it to end, or choose another 'output'."
        )
    # The jobs of a killed run may live on for a while.
    jobs = _lock(root, "jobs", fcntl.LOCK_EX)
    if jobs is not None:
        os.close(jobs)


def lock_for_job(root: Path) -> None:
    _lock(root, "jobs", fcntl.LOCK_SH)


def _lock(root: Path, name: str, mode: int) -> int | None:
    path = root / _HOME / f"{name}.lock"
    with writing(path):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, mode)
    except BlockingIOError:
        os.close(descriptor)
        return None
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP):  # no locks to be had
            raise
    return descriptor


def claim(root: Path, jobs: list[Job], inputs: set[str]) -> None:
    """Record the files that this run will write, unless one of them is somebody else's."""
    owned, planned = _owned(root), _planned(jobs)
    for name in sorted(planned):
        path = root / name
        is_input = str(path.resolve()) in inputs
        if is_input or (name not in owned and os.path.lexists(path)):
            whose = "is an input of this run" if is_input else "was not written by svmbands"
            raise InputError(
                f"{path} {whose}, and the run would overwrite it. "
                "Move it, or choose another 'output'."
            )
    if not planned <= owned:
        _set_owned(root, owned | planned)
    code = _code_digest()
    for job in jobs:
        text, path = json.dumps({"code": code, "task": plain(job.task)}), root / job.task_file
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            write_text(path, text)


def sweep(root: Path, jobs: list[Job], inputs: set[str]) -> None:
    """Delete what earlier runs wrote and this one does not, unless it now serves as an input."""
    planned = _planned(jobs)
    for name in _owned(root) - planned:
        path = root / name
        if str(path.resolve()) not in inputs:
            path.unlink(missing_ok=True)
        scratch_path(path).unlink(missing_ok=True)
    _set_owned(root, planned)


def _planned(jobs: list[Job]) -> set[str]:
    return {path.as_posix() for job in jobs for path in (*job.products, job.task_file, job.log)}


def _owned(root: Path) -> set[str]:
    try:
        names = (root / _HOME / "files.txt").read_text(encoding="utf-8").splitlines()
    except FileNotFoundError:
        return set()
    return {n for n in names if n and not Path(n).is_absolute() and ".." not in Path(n).parts}


def _set_owned(root: Path, names: set[str]) -> None:
    write_text(root / _HOME / "files.txt", "".join(f"{name}\n" for name in sorted(names)))


def _code_digest() -> str:
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".csv", ".html", ".css") and "_bundle" not in path.parts:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
