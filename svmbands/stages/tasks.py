"""What each job is told: only the settings that its result depends on.

A task is written as JSON and is an input of its rule, so a job runs again exactly when its task
changes.
"""

from dataclasses import dataclass
from typing import Any

from svmbands.analysis.options import SplitRule, TrainingOptions
from svmbands.core.bands import Bands
from svmbands.inputs.references import Reference
from svmbands.inputs.sources import ReleaseSource, SceneSource, TableSource


@dataclass(frozen=True)
class SimulateTask:
    gas: str
    turn: int
    seed: int
    size: int
    n_clear: int
    n_frames: int
    height: float


@dataclass(frozen=True)
class ReleaseTask:
    id: str
    release: ReleaseSource
    bands: Bands
    exclude: list[int]
    max_pixels: int


@dataclass(frozen=True)
class LabelledTask:
    classes: list[str]
    scene: SceneSource | None
    table: TableSource | None
    bands: Bands
    exclude: list[int]
    max_pixels: int


@dataclass(frozen=True)
class SplitTask:
    classes: list[str]
    parts: list[str]  # the releases' ids, or one empty id
    bands: Bands
    exclude: list[int]
    rule: SplitRule
    is_table: bool
    standardize: str
    seed: int
    simulated: bool


@dataclass(frozen=True)
class PairsTask:
    batch: str
    classes: list[str]
    pairs: list[tuple[int, int]]
    done_before: int
    total: int
    options: TrainingOptions
    seed: int


@dataclass(frozen=True)
class SharedTask:
    classes: list[str]
    bands: Bands
    options: TrainingOptions
    seed: int
    simulated: bool


@dataclass(frozen=True)
class FiguresTask:
    batch: str
    classes: list[str]
    bands: Bands
    references: list[Reference | None]
    simulated: bool


@dataclass(frozen=True)
class ReportTask:
    batches: list[str]
    classes: list[str]
    bands: Bands
    simulated: bool
    is_scene: bool
    config: dict[str, Any]
    reference_files: list[tuple[str, str]]
