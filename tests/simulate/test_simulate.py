from pathlib import Path

import numpy as np
import pytest
from scipy import constants

from svmbands.config.settings import GasSettings
from svmbands.core.image import Image
from svmbands.gas.frames.registration import BandPassImage, Motion
from svmbands.gas.physics.planck import planck
from svmbands.simulate.gases import absorption, gas_names
from svmbands.simulate.instrument import Instrument
from svmbands.simulate.release import release_frames
from svmbands.sources.gases.spectra import gas_spectrum


def frames_of(gas, size=48, **options):
    instrument = Instrument()
    spectrum = gas_spectrum(gas, GasSettings(), instrument.bands, Path())
    return release_frames(spectrum.absorber(instrument.grid), instrument, size=size, **options)


def test_planck_matches_the_si_formula():
    wavenumbers = np.linspace(500, 3000, 50)
    per_m, h, c = 100 * wavenumbers, constants.h, constants.c
    watts = 2 * h * c**2 * per_m**3 / np.expm1(h * c * per_m / (constants.k * 300))
    np.testing.assert_allclose(planck(300.0, wavenumbers), watts * 100 * 1e3, rtol=1e-4)


@pytest.mark.parametrize("gas", gas_names())
def test_every_gas_peaks_near_one_and_makes_a_visible_plume(gas):
    assert absorption(gas, np.arange(830, 1250.5, 0.25)).max() == pytest.approx(1, abs=0.12)
    clear, release = frames_of(gas, seed=0, n_clear=1, n_frames=1)
    assert not clear.plume_signal.any()
    assert release.plume_signal.max() > 20


def test_shake_moves_the_scene_by_about_that_much():
    frames = frames_of("GAA", 64, seed=0, n_clear=9, n_frames=1, shake=2)
    reliefs = [BandPassImage.of(Image.of(each.radiance)) for each in frames]
    shifts = [Motion.between(each, reliefs[0]).shift for each in reliefs]
    assert 1 < np.std(shifts, axis=0).mean() < 3


@pytest.mark.parametrize("intruder", ["vehicle", "dust"])
def test_an_intruder_comes_with_the_plume_and_changes_nothing_else(intruder):
    plain, crossed = (
        np.array([each.radiance for each in frames_of("GAA", seed=0, n_frames=1, intruder=kind)])
        for kind in ("none", intruder)
    )
    changed = (np.abs(crossed / plain - 1) > 0.01).any(axis=3).mean(axis=(1, 2))
    assert not changed[:4].any()
    assert 0.005 < changed[4] < 0.2


def test_the_seed_fixes_the_frames():
    def frame(seed):
        return next(frames_of("GAA", seed=seed)).radiance

    assert np.array_equal(frame(1), frame(1))
    assert not np.array_equal(frame(1), frame(2))
