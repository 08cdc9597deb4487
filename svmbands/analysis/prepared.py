"""What a sampling makes of split pixels, before they become a dataset."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from svmbands.analysis.splitting.split import Split
from svmbands.core.arrays import Ints
from svmbands.core.notice import Notice
from svmbands.core.pixels import PixelSet
from svmbands.core.steps import StepRecord
from svmbands.preprocess.chain import Preprocessing

B = TypeVar("B")  # the further data that a task needs, such as `GasData`, or None


@dataclass(frozen=True, eq=False)
class Prepared(Generic[B]):
    """Split pixels, and what was learned from their training side."""

    pixels: PixelSet
    split: Split  # of these pixels
    preprocessing: Preprocessing  # over all used bands
    task_data: B
    signal: str  # what the spectra are before their scaling, in words for an axis
    steps: list[StepRecord]  # that made the pixels, unless their provenance has those
    notices: list[Notice]
    specimen: Ints | None = None  # what each pixel is part of, where that gets one decision
    by_mean: bool = False  # a specimen is judged by its mean spectrum
    clear_class: int | None = None  # a class that is mere background
