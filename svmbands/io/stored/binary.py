"""The bytes of a small binary file, of which no part can be asked for that it lacks."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.errors import InputError

_MOST_BYTES = 2**30


class Binary:
    def __init__(self, path: Path) -> None:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(
                f"{path} is over {_MOST_BYTES // 2**20} MiB, the limit for spectra. Split it."
            )
        self.path, self.content = path, path.read_bytes()

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise InputError(
                f"{self.path} is truncated or damaged: {fault}. Copy or export it again."
            )

    def require_span(self, start: int, size: int) -> None:
        self.require(0 <= start <= start + size <= len(self.content), "it ends before its data do")

    def fields(self, layout: str, start: int) -> tuple[Any, ...]:
        """Little-endian, as `struct` names them."""
        self.require_span(start, struct.calcsize(f"<{layout}"))
        return struct.unpack_from(f"<{layout}", self.content, start)

    def values(self, dtype: str, start: int, count: int) -> Floats:
        self.require_span(start, count * np.dtype(dtype).itemsize)
        return np.frombuffer(self.content, f"<{dtype}", count, start).astype(float)
