"""The name of every file in an output folder."""

import re
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path


def safe_ids(names: list[str]) -> list[str]:
    """Names fit for paths and rules, and unique alone, in pairs, and where case is ignored."""
    folded = [name.lower() for name in names]
    ids = []
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        slug = re.sub(r"[^A-Za-z0-9_-]+", "-", plain).strip("-_")[:40]
        if slug != name or "vs" in slug.lower().split("_") or folded.count(name.lower()) > 1:
            slug = f"{slug.replace('_', '-') or 'class'}.{zlib.crc32(name.encode()):08x}"
        ids.append(slug)
    return ids


@dataclass(frozen=True)
class Layout:
    root: Path

    def __truediv__(self, name: str) -> Path:
        return self.root / name

    def work(self, name: str, part: str = "") -> Path:
        """An intermediate result; `part` is a class's id or a batch's number."""
        return self.root / "work" / f"{job_name(name, part)}.h5"

    def task(self, rule: str, part: str = "") -> Path:
        return self.root / "work" / "tasks" / f"{job_name(rule, part)}.json"

    def log(self, rule: str, part: str = "") -> Path:
        return self.root / "logs" / f"{job_name(rule, part)}.log"

    def figure(self, name: str, *ids: str, suffix: str = "png") -> Path:
        return self.root / "figures" / f"{job_name(name, '_vs_'.join(ids))}.{suffix}"

    def table(self, name: str) -> Path:
        return self.root / "tables" / f"{name}.csv"

    def simulated(self, gas: str, n_clear: int, n_frames: int) -> list[Path]:
        """The headers of a simulated release, plume-free ones first."""
        names = [f"clear_{number + 1}" for number in range(n_clear)]
        names += [f"release_{number + 1}" for number in range(n_frames)]
        return [self.root / "simulated" / gas / f"{name}.hdr" for name in names]


def job_name(rule: str, part: str) -> str:
    return f"{rule}_{part}" if part else rule
