"""What happened to the data on its way in, for the report."""

from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.notice import Notice
from svmbands.core.steps import StepRecord

SIMULATED_MARK = "Simulated by svmbands"  # in the description of every simulated cube


@dataclass(frozen=True)
class FileCount:
    """How many pixels one cube or table gave, and how many it lost to no-data and intruders."""

    name: str
    pixels: int
    no_data_pixels: int
    intruder_pixels: int | None = None  # None if intruders were not looked for
    row_files: dict[int, str] | None = None  # by row, for a folder of spectra
    row_ids: dict[int, str] | None = None  # by row: its cell under `table.id`, or its file
    is_drawn: bool = False  # a scene whose groups are features that the user drew

    def name_of(self, row: int) -> str:
        """Return the name of the file that holds this row."""
        return str(PurePath(self.name, self.row_files[row])) if self.row_files else self.name

    def sample_name(self, row: int) -> str:
        """Return what a user calls this row of a table."""
        return (self.row_ids and self.row_ids[row]) or f"row {row} of {self.name}"


@dataclass(frozen=True)
class PassedOver:
    """A file, worksheet, variable, column or row that was not used."""

    what: str
    reason: str  # a clause, such as "it is a picture"


def by_reason(passed_over: list[PassedOver]) -> dict[str, list[str]]:
    """Return what was passed over for each reason."""
    reasons = dict[str, list[str]]()
    for each in dict.fromkeys(passed_over):
        reasons.setdefault(each.reason, []).append(each.what)
    return reasons


@dataclass(frozen=True)
class Reading:
    """How the training data was read, and so how new data must be."""

    calibrated: bool = False  # by a white reference
    with_dark: bool = False
    no_data: list[float] = field(default_factory=list)  # the config's marks of an empty value
    label_heading: str | None = None  # of a table's column of classes


@dataclass(frozen=True, eq=False)
class SpecimenParts:
    """The materials within a specimen's mask, as `material_parts` numbers them.

    Part 0 is all that lies outside the mask.
    """

    label: int
    areas: Ints  # of each part, in pixels
    sums: Floats  # parts × all bands: the sum of each part's spectra
    quota: int  # the pixels that the specimen may give

    @property
    def mean(self) -> Floats:
        """Return the mean spectrum of all pixels within the mask."""
        return np.asarray(self.sums[1:].sum(axis=0) / self.areas[1:].sum())


@dataclass(frozen=True, eq=False)
class MaskPreview:
    """A small picture of a specimen's cube, for the contact sheet."""

    label: int
    grey: Ints  # from 0 to 255
    parts: Ints  # each pixel's part, as in `SpecimenParts`

    @property
    def mask(self) -> Bools:
        """Return which pixels of the picture belong to the specimen."""
        return self.parts > 0


@dataclass(frozen=True, eq=False)
class PlumePreview:
    """One band of a release's fullest frame, before and after background removal."""

    source: str
    band: int
    step: int  # every step-th row and column
    before: Floats
    after: Floats
    plume: Bools
    intruders: Bools


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A background averaged over a coarse grid, in which noise and fixed pattern fade."""

    size: tuple[int, int]
    used: Ints
    cells: Floats  # rows × columns × bands
    noise: float  # of a cell's value
    band_pass: tuple[Floats, float]  # as a `BandPassImage` holds it, to follow a camera that moved


@dataclass(frozen=True, eq=False)
class Provenance:
    """Where some pixels came from. A dictionary's keys are class names, unless noted."""

    used: Ints  # the bands that hold data and are not excluded
    checksums: dict[str, str]  # by file
    notices: list[Notice]
    files: list[FileCount] = field(default_factory=list)
    found: dict[str, int] = field(default_factory=dict)  # pixels, before any subsampling
    previews: dict[str, PlumePreview] = field(default_factory=dict)
    thumbnails: dict[str, Thumbnail] = field(default_factory=dict)
    specimens: list[SpecimenParts] = field(default_factory=list)  # one for each file, if any
    mask_previews: list[MaskPreview] = field(default_factory=list)  # one for each specimen
    names: list[dict[str, list[str]]] = field(default_factory=list)  # a file's text, by column
    # By cube: its empty bands, other than those that are marked bad or are excluded.
    empty_bands: dict[str, list[int]] = field(default_factory=dict)
    passed_over: list[PassedOver] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # the samples that `table.drop` names
    faults: list[str] = field(default_factory=list)  # to be told together, once all is loaded
    steps: dict[str, list[StepRecord]] = field(default_factory=dict)  # how a release was loaded
