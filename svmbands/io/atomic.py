"""Writing a file so that it is either whole or absent."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from svmbands.errors import InputError


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces ``target`` once the block ends without error."""
    # The name is fixed, so a rerun reuses what a killed job left behind.
    scratch = target.with_name(f".svmbands-partial-{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise InputError(
                f"Cannot write {target}: the disk is full. Free some space and run again."
            ) from error
        if error.errno in (errno.EACCES, errno.EROFS):
            raise InputError(
                f"Cannot write {target}: {error.strerror}. Choose another output folder."
            ) from error
        raise
    finally:
        if scratch.exists():
            scratch.unlink()


def write_text(target: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(target) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
