"""What a study without labels finds. Errors are root mean squares, in the data's unit."""

from dataclasses import dataclass

from svmbands.analysis.results import Stability
from svmbands.core.arrays import Floats
from svmbands.core.filters import Filters
from svmbands.core.notice import Notice
from svmbands.selection.filters.catalogue import Part
from svmbands.selection.rebuilding import Rebuilder
from svmbands.selection.standard_errors import Estimate


@dataclass(frozen=True, eq=False)
class RebuiltSet:
    """How well some bands or filters rebuild the test spectra."""

    name: str
    is_given: bool
    filters: Filters  # on all of the study's bands
    parts: list[Part] | None
    rmse: Estimate
    by_band: Floats  # the error in each used band
    shortfall: Estimate  # by how much it is worse than the first of the sets that are compared
    rmse_with_tolerance: float | None  # with the centres off


@dataclass(frozen=True, eq=False)
class RebuiltCurve:
    """The cross-validated error by the number of bands."""

    counts: list[int]
    chosen: list[float]
    evenly_spaced: list[float]
    filters: list[Filters]


@dataclass(frozen=True, eq=False)
class RebuiltResult:
    """The chosen bands beside evenly spaced ones, and any sets of filters, with ours first."""

    bands: RebuiltSet
    evenly_spaced: RebuiltSet
    sets: list[RebuiltSet]
    stored_set: RebuiltSet  # which goes on the order sheet
    rebuilder: Rebuilder  # of that set, on the used bands
    costs: list[float]  # the rise of its training error without each filter
    noise: Floats  # of each used band
    spread: float  # the error of guessing the mean spectrum
    curve: RebuiltCurve
    stability: Stability
    examples: Floats  # some test spectra × (as recorded, and as rebuilt) × used bands
    notices: list[Notice]


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """The error of rebuilding a scene, at every step-th row and column."""

    step: int
    brightness: Floats  # the mean of the bands
    errors: Floats
