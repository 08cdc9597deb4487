"""The steps of `preprocess`. All but absorbance mix the bands."""

from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.scaling import Scaling

_FLOOR = 1e-3  # of a band's usual value: three more units of absorbance, past any camera's range
_GAP = 4  # band spacings; a window does not reach across more
_LEAST_GAIN = 1e-6  # a spectrum that is this unlike the mean one has no scatter to correct


@dataclass(frozen=True, eq=False)
class Absorbance:
    """−log10. Noise takes dark pixels to zero and below, so each band has a floor."""

    name: ClassVar[str] = "absorbance"
    floor: Floats

    @classmethod
    def fit(cls, spectra: Floats) -> "Absorbance":
        return cls(np.maximum(_FLOOR * np.abs(spectra).mean(axis=0), np.finfo(float).tiny))

    def apply(self, spectra: Floats) -> Floats:
        return np.asarray(-np.log10(np.maximum(spectra, self.floor)))


@dataclass(frozen=True, eq=False)
class Snv:
    """The standard normal variate: each spectrum to zero mean and unit variance."""

    name: ClassVar[str] = "snv"

    @classmethod
    def fit(cls, spectra: Floats) -> "Snv":
        return cls()

    def apply(self, spectra: Floats) -> Floats:
        return Scaling("pixel").apply(spectra)


@dataclass(frozen=True, eq=False)
class Msc:
    """Multiplicative scatter correction: undoes each spectrum's offset and gain on the mean one."""

    name: ClassVar[str] = "msc"
    mean: Floats

    @classmethod
    def fit(cls, spectra: Floats) -> "Msc":
        return cls(spectra.mean(axis=0))

    def apply(self, spectra: Floats) -> Floats:
        shape = self.mean - self.mean.mean()
        centred = spectra - spectra.mean(axis=1, keepdims=True)
        gains = centred @ shape[:, None] / (shape @ shape or 1.0)
        return np.asarray(
            centred / np.where(np.abs(gains) > _LEAST_GAIN, gains, 1) + self.mean.mean()
        )


@dataclass(frozen=True, eq=False)
class SavitzkyGolay:
    """Smoothing, or a derivative per band step, within each run of neighbouring bands."""

    order: int
    window: int
    degree: int
    runs: list[Ints]  # columns, by rising position

    @classmethod
    def on(cls, bands: Bands, used: Ints, order: int, window: int, degree: int) -> "SavitzkyGolay":
        ranks = np.argsort(np.argsort(bands.positions, kind="stable"))[used]
        columns = np.argsort(ranks)
        is_far = np.diff(bands.positions[used][columns]) > _GAP * bands.spacing
        cuts = np.flatnonzero(is_far | (np.diff(ranks[columns]) > 1)) + 1
        return cls(order, window, degree, np.split(columns, cuts))

    @property
    def name(self) -> str:
        return "derivative" if self.order else "smooth"

    def apply(self, spectra: Floats) -> Floats:
        from scipy.signal import savgol_filter  # slow to import, and seldom needed

        result = np.empty_like(spectra)
        for run in self.runs:
            window = min(self.window, len(run) - 1 + len(run) % 2)
            degree = min(self.degree, window - 1)
            result[:, run] = savgol_filter(spectra[:, run], window, degree, self.order, axis=1)
        return result


SensorStep: TypeAlias = Absorbance | Snv | Msc  # those that a sensor can do on its own channels
SpectralStep: TypeAlias = SensorStep | SavitzkyGolay
SENSOR_STEPS: dict[str, type[SensorStep]] = {kind.name: kind for kind in (Absorbance, Snv, Msc)}


def step_names(preprocessing: Preprocessing) -> list[str]:
    return [step.name for step in preprocessing.steps if isinstance(step, SpectralStep)]


def fit_steps(
    plan: list[str | dict[str, int]], spectra: Floats, bands: Bands, used: Ints
) -> tuple[list[SpectralStep], Floats]:
    """The steps of a config's `preprocess`, and the spectra after them."""
    steps: list[SpectralStep] = []
    for entry in plan:
        if isinstance(entry, str):
            steps.append(SENSOR_STEPS[entry].fit(spectra))
        else:
            order, window = entry.get("derivative", 0), entry.get("smooth") or entry["window"]
            steps.append(SavitzkyGolay.on(bands, used, order, window, entry["degree"]))
        spectra = steps[-1].apply(spectra)
    return steps, spectra
