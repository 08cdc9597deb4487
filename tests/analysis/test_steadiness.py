"""Rounding, and a pixel more or less, change as little as they can."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from svmbands import BandSelector
from svmbands.core.seeds import uniform_hash
from svmbands.selection.ties import ranked
from svmbands.selection.training_set import TrainingSet
from tests.gas.strangers import plumes, strange_release
from tests.workflow.helpers import ROOT

SIMULATE_AND_SELECT = """
import zlib, numpy as np
from svmbands import BandSelector
from tests.simulate.test_simulate import frames_of
X = []
for gas in ("GAA", "MeS", "TEP"):
    clear, frame = frames_of(gas, seed=0, size=64, n_clear=1, n_frames=1)
    X.append((frame.radiance - clear.radiance)[frame.plume_signal > 2])
    print(zlib.crc32(frame.radiance.astype("f2")))
y = np.repeat([0, 1, 2], [len(each) for each in X])
print(BandSelector(4, random_state=0).fit(np.vstack(X), y).get_support(indices=True))
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these kernels are for x86")
def test_two_blas_kernels_give_the_same_cubes_and_bands():
    def under(kernel):
        environment = os.environ | {"OPENBLAS_CORETYPE": kernel}
        script = [sys.executable, "-c", SIMULATE_AND_SELECT]
        return subprocess.check_output(script, env=environment, cwd=ROOT)

    assert under("Haswell") == under("Sandybridge")


def test_the_hash_is_uniform_and_depends_on_identity_and_seed_alone():
    identity = np.arange(20_000)
    hashes = uniform_hash(identity, 3)
    assert stats.kstest(hashes, "uniform").pvalue > 0.01
    assert abs(np.corrcoef(hashes, uniform_hash(identity, 4))[0, 1]) < 0.03
    assert abs(np.corrcoef(hashes[1:], hashes[:-1])[0, 1]) < 0.03
    assert np.array_equal(uniform_hash(identity[::-7], 3), hashes[::-7])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("group_size", [1, 50, 700])
def test_two_lost_pixels_leave_the_samples_and_folds_of_the_others(seed, group_size):
    identity = np.arange(6000)
    left = np.delete(identity, np.random.default_rng(seed).choice(6000, 2, replace=False))
    whole, fewer = (
        TrainingSet.shuffled(ids[:, None], ids // 2000, ids // group_size, ids, seed)
        for ids in (identity, left)
    )
    assert len(np.setxor1d(whole.subsample(900).identity, fewer.subsample(900).identity)) <= 7
    assert len(np.setxor1d(whole.resample(0.7, 1).identity, fewer.resample(0.7, 1).identity)) <= 4
    moved = whole.folds(3, seed)[np.isin(whole.identity, left)] != fewer.folds(3, seed)
    assert moved.sum() <= 4


def test_two_dead_pixels_hardly_move_the_outline_of_a_plume():
    clear, frames, _ = strange_release(4, 4, size=200, n_clear=2, n_frames=1)
    before = plumes(clear, frames)
    frames[0][3, 3] = frames[0][tuple(np.argwhere(before[0])[0])] = np.nan
    assert before.sum() > 2000
    assert (plumes(clear, frames) != before).sum() <= 4


def test_a_near_tie_goes_to_the_earliest():
    assert ranked([2.0, 1 + 1e-9, 3.0, 1.0, 0.9]).tolist() == [4, 1, 3, 0, 2]


@pytest.mark.parametrize("seed", range(4))
def test_of_two_bands_that_differ_by_rounding_the_first_is_kept(seed):
    rng, y = np.random.default_rng(seed), np.arange(300) % 3
    X = rng.standard_normal((300, 4)) + 3 * np.eye(4)[y + 1] * [0, 1, 0, 1]
    X = np.hstack([X, 7 - 3 * X]) * (1 + 1e-15 * rng.standard_normal((300, 8)))
    assert BandSelector(2, random_state=0).fit(X, y).get_support(indices=True).tolist() == [1, 3]
