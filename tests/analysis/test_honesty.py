"""The reported accuracy is what it claims to be."""

import numpy as np
import pytest

from svmbands import InputError, read_cube
from svmbands.analysis.problem import SelectionProblem
from svmbands.config.settings import SvmSettings
from svmbands.core.filters import Filters
from svmbands.selection.class_objective import ClassObjective
from svmbands.selection.families.svm import DenseFamily, SparseFamily
from svmbands.selection.metrics import Accuracy
from svmbands.sensor.model_file import read_model
from svmbands.storage.work import encode, load
from svmbands.study.plans import TrainingPlan
from tests.workflow.helpers import (
    HOLD_OUT,
    pixels_of,
    run_rules,
    save_envi,
    save_release,
    save_scene,
    summary_of,
    warning_codes,
)

FEW = {"keep": 4, "shared": 4}


def two_releases(folder, first=(0, 1), second=(0, 2), **options):
    return {
        "A": save_release(folder / "A", *first, **options)[0],
        "B": save_release(folder / "B", *second, take=1, **options)[0],
    }


def masked_releases(folder):
    releases = {}
    for gas, name in enumerate("AB"):
        releases[name], signals = save_release(folder / name, 0, gas)
        for number, signal in enumerate(signals, 1):
            np.save(folder / name / f"mask_{number}.npy", signal > 5)
        releases[name]["masks"] = f"{name}/mask_*.npy"
    return releases


def predictions(output, bands, sensor):
    data, filters = load(output / "work" / "dataset.h5"), Filters.of_bands(bands)
    families = [SparseFamily(), DenseFamily("rbf", 300)]
    objective = ClassObjective(Accuracy(2), families, criterion=None)  # no bands are searched for
    plan = TrainingPlan(0.005, SvmSettings(), seed=0)
    problem = SelectionProblem(data, (0, 1), lambda training: objective, plan, seed=0)
    tuning = problem.cv.tune(filters, families, sensor=sensor)
    fitted = tuning.in_full().fit(problem.cv.training, filters)
    return fitted.predict(data.pixels.spectra[data.is_test]), fitted.model.coefficients


@pytest.mark.parametrize("kept", [[7], [2, 7, 11, 16]])
def test_sensor_predictions_ignore_the_dropped_bands_of_the_raw_cubes(tmp_path, kept):
    releases, rng = masked_releases(tmp_path), np.random.default_rng(0)
    before = run_rules(tmp_path, "split", releases=releases, output="before")
    for header in tmp_path.glob("?/*.hdr"):
        cube = read_cube(header).data
        noise = rng.uniform(0, cube.max(), cube.shape)
        save_envi(header, np.where(np.isin(np.arange(20), kept), cube, noise))
    after = run_rules(tmp_path, "split", releases=releases, output="after")

    (first, weights), (second, again) = (predictions(out, kept, True) for out in (before, after))
    assert np.array_equal(first, second)
    np.testing.assert_allclose(weights, again, rtol=1e-6)
    assert not np.array_equal(*(predictions(out, kept, False)[0] for out in (before, after)))


def loading_warnings(output):
    return load(output / "work" / "overview.h5").provenance.notices


TRAINING = "train_pairs train_shared"


def learned(output):
    (pair,) = load(output / "work" / "pairs" / "1.h5")
    settings = [each.model for each in pair.evaluations.values()]
    weights = [pair.kept, pair.weights, pair.bias, pair.full_weights]
    bands = [pair.stability, pair.substitutes, load(output / "work" / "shared.h5")[0].substitutes]
    preprocessing = load(output / "work" / "dataset.h5").preprocessing
    everything = encode([read_model(output / "model.h5"), settings, weights, bands, preprocessing])
    return everything, pair.evaluations["full"].scores.overall.value


@pytest.mark.parametrize("standardize", ["band", "pixel"])
def test_nothing_is_learned_from_a_scenes_test_pixels(tmp_path, standardize):
    scene, cube, _ = save_scene(tmp_path, n_classes=2)
    output = run_rules(tmp_path, TRAINING, scene=scene, standardize=standardize, split=HOLD_OUT)
    (before, accuracy), pixels = learned(output), pixels_of(output)
    rows, columns = pixels["row"][pixels["is_test"]], pixels["column"][pixels["is_test"]]
    cube[rows, columns] = np.random.default_rng(0).uniform(0, 900, (len(rows), 8))
    save_envi(tmp_path / "cube.hdr", cube, 400 + 50 * np.arange(8), "nm")
    after, ruined = learned(
        run_rules(tmp_path, TRAINING, scene=scene, standardize=standardize, split=HOLD_OUT)
    )
    assert after == before
    assert ruined < 0.7 < 0.99 < accuracy


def test_nothing_is_learned_from_test_cubes_that_are_swapped(tmp_path):
    config = {"releases": masked_releases(tmp_path), "bands": FEW}
    output = run_rules(tmp_path, TRAINING, **config)
    (before, accuracy), pixels = learned(output), pixels_of(output)
    cubes = [tmp_path / name for name in set(pixels["source"][pixels["is_test"]])]
    masks = [cube.with_name(cube.stem.replace("gas", "mask") + ".npy") for cube in cubes]
    for first, second in ([cube.with_suffix(".img") for cube in cubes], masks):
        contents = first.read_bytes(), second.read_bytes()
        first.write_bytes(contents[1])
        second.write_bytes(contents[0])
    after, ruined = learned(run_rules(tmp_path, TRAINING, **config))
    assert after == before
    assert ruined < 0.1 < 0.95 < accuracy


def test_what_happens_in_a_test_cube_changes_no_training_pixel(tmp_path):
    releases = two_releases(tmp_path)
    before = pixels_of(run_rules(tmp_path, "split", releases=releases))
    for name in set(before["source"][before["is_test"]]):
        cube = read_cube(tmp_path / name).data
        cube[22:28, 5:20] *= 1.3  # a vehicle
        save_envi(tmp_path / name, cube * np.linspace(1, 1.05, 20))
    after = pixels_of(run_rules(tmp_path, "split", releases=releases))
    training = [each["spectra"][~each["is_test"]] for each in (before, after)]
    np.testing.assert_array_equal(*training)
    assert not np.array_equal(before["spectra"], after["spectra"])


def test_the_same_gas_under_two_names_is_at_chance_level(tmp_path):
    output = run_rules(tmp_path, releases=two_releases(tmp_path, second=(0, 1)), bands=FEW)
    assert warning_codes(output) == {"chance-level"}


def test_different_scenes_are_warned_of(tmp_path):
    output = run_rules(tmp_path, "split", releases=two_releases(tmp_path, second=(5, 2)))
    assert "backgrounds-differ" in [each.code for each in loading_warnings(output)]


def test_gases_across_the_horizon_are_told_apart_without_warnings(tmp_path):
    output = run_rules(tmp_path, releases=two_releases(tmp_path, height=0.3), bands=FEW)
    assert warning_codes(output) == set()
    assert min(summary_of(output)["pairs"][0]["accuracy"].values()) >= 0.95


def test_a_cube_without_plume_warns_and_a_class_without_is_an_error(tmp_path):
    releases = two_releases(tmp_path)
    releases["A"] = {"cubes": ["A/gas_*.hdr", "A/clear_4.hdr"], "background": "A/clear_[123].hdr"}
    output = run_rules(tmp_path, "split", releases=releases)
    (warning,) = loading_warnings(output)
    assert warning.code == "no-plume"
    assert "A/clear_4.hdr" in warning.message
    assert "A/clear_4.hdr" not in pixels_of(output)["source"]
    releases["A"]["cubes"] = "A/clear_4.hdr"
    with pytest.raises(InputError, match=r"releases\.A: no plume"):
        run_rules(tmp_path, releases=releases)
