"""What happened to the data on its way in, for the report."""

from dataclasses import dataclass, field

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.notice import Notice


@dataclass(frozen=True)
class SourceCount:
    name: str
    pixels: int
    no_data_pixels: int


@dataclass(frozen=True, eq=False)
class Preview:
    """One band of a release's fullest frame, before and after background removal."""

    source: str
    band: int
    step: int  # every step-th row and column
    before: Floats
    after: Floats
    plume: Bools


@dataclass(frozen=True, eq=False)
class Intake:
    found: Ints  # pixels of each class, before any subsampling
    sources: list[SourceCount]
    checksums: dict[str, str]
    notices: list[Notice]
    previews: list[Preview] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Census:
    """The intake of all sources, and how it was split."""

    intake: Intake
    used: Ints
    excluded: list[int]  # band numbers
    split_by: list[str]
    interval_unit: str
    training: Ints
    test: Ints
    gap: Ints
    means: Floats  # classes × bands, of the training pixels; NaN for unused bands
    centre: Floats | None  # of band standardization
    spread: Floats | None


@dataclass(frozen=True, eq=False)
class SceneMap:
    """Every step-th row and column of a labelled scene; classes count from 1."""

    step: int
    labels: Ints
    predicted: Ints
    is_test: Bools
