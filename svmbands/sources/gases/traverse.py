"""The `library` input of a point spectrometer: tables of plume-free spectra."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmbands.config.settings import SplitSettings
from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands
from svmbands.core.gaussian import Gaussian
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.core.pixels import BackgroundSample, PixelSet
from svmbands.core.provenance import FileCount, Provenance
from svmbands.errors import InputError
from svmbands.files.outliers import screen_table
from svmbands.files.refs import CubeRef, Stamp, checksums, order_among
from svmbands.files.survey import usable_bands
from svmbands.gas.detection.few_spectra import factor_covariance
from svmbands.gas.detection.stray_gas import row_with_gas
from svmbands.gas.physics.gases import Physics
from svmbands.gas.physics.implant import implanted_pixels
from svmbands.io.table import read_table
from svmbands.preprocess.quality import has_data, live_bands
from svmbands.sources.gases.background_checks import lit_bands

_KEY = "library.background"
_FEWEST_TO_TRAIN = 8  # fewer rows give no spread to train on
_FEWEST_ROWS = 12  # so many leave enough to train on, after the default share is held out
_RUNS = 10  # of rows; neighbours share their light, so whole runs are held out


@dataclass(frozen=True)
class TraverseSource:
    """The user's plume-free spectra, in the order in which they were taken."""

    tables: list[CubeRef]

    @property
    def stamps(self) -> list[Stamp]:
        """Return the stamps of all the tables."""
        return [stamp for ref in self.tables for stamp in ref.stamps]

    def read(self) -> tuple[Bands, Floats, list[Notice]]:
        """Return the first table's bands, the spectra of all tables on them, and any warnings."""
        bands, parts, notices = None, [], []
        for ref in self.tables:
            table = read_table(Path(ref.path), unit=ref.unit, no_data=ref.no_data)
            table, outliers = screen_table(table, ref.file)
            bands = bands or table.bands
            order = order_among(bands, table.bands, ref.file, self.tables[0].file)
            parts.append(table.spectra[:, order])
            notices += table.notices + outliers
        assert bands is not None
        return bands, np.vstack(parts), notices

    def survey(self, bands: Bands, exclude: list[int]) -> Provenance:
        """Return the bands that hold data in the tables, with the files' checksums."""
        _, spectra, notices = self.read()
        used = usable_bands(np.asarray(live_bands(spectra)), exclude, _KEY)
        return Provenance(used, checksums([*self.tables]), notices, [], {})

    def pixels(
        self, surveyed: Provenance, bands: Bands, physics: Physics, split: SplitSettings, seed: int
    ) -> PixelSet:
        """Return the spectra with each gas put in, as a class for each gas.

        Evenly spread runs of rows are held out for testing. The rows are placed as in an image of
        one column, far enough apart that each has a block to itself.
        """
        spectra = self.read()[1][:, surveyed.used]
        whole = spectra[has_data(spectra)]
        check_enough(len(whole))
        lit = lit_bands(whole, physics.radiance_model.take(surveyed.used), self.tables[0].file)
        physics = physics.take(surveyed.used[lit])
        signal = physics.radiance_model.signal(Image.of(whole[:, None, lit])).view(1)[:, 0]
        rows = np.arange(len(signal))
        tested = max(1, round(split.test_fraction * _RUNS))
        is_test = np.isin(rows * _RUNS // len(rows), (np.arange(tested) + 0.5) * _RUNS // tested)
        if (~is_test).sum() < _FEWEST_TO_TRAIN:
            raise InputError(
                f"split.test_fraction leaves {(~is_test).sum()} of the {len(rows)} spectra in "
                f"{_KEY} for training, which needs {_FEWEST_TO_TRAIN}. Lower it, or add rows."
            )
        sample = BackgroundSample(
            file=0,
            residual=signal - signal[~is_test].mean(axis=0),
            signal=signal,
            row=split.block * rows,
            column=0 * rows,
            is_test=is_test,
            covariance=factor_covariance(signal[~is_test]),
            stands_alone=True,
            is_table=True,
        )
        _refuse_gas(sample, physics, np.flatnonzero(has_data(spectra)))
        name = ", ".join(ref.file for ref in self.tables)
        files = [FileCount(name, len(rows), len(spectra) - len(rows))]
        provenance = replace(surveyed, used=surveyed.used[lit], files=files)
        return implanted_pixels([sample], physics, provenance, seed)


def check_enough(count: int) -> None:
    """Refuse a background of too few complete spectra to train and test on."""
    if count < _FEWEST_ROWS:
        raise InputError(
            f"{_KEY} has {count} spectra with data in every band, and needs {_FEWEST_ROWS}. Some "
            "dozens are better: add rows, or leave empty bands out with bands.exclude."
        )


def _refuse_gas(sample: BackgroundSample, physics: Physics, rows: Ints) -> None:
    noise = Gaussian(sample.covariance).unexplained_spread
    for name, signatures in physics.expected(sample.signal).items():
        if (
            row := row_with_gas(sample.signal, signatures[0], noise, factor_covariance)
        ) is not None:
            raise InputError(
                f"{_KEY}: spectrum {rows[row] + 1} shows {name}, which would spoil the limit. "
                "Leave out the rows near the plume."
            )
