"""The study's own recipe does its four steps and no more, and refuses what it cannot do."""

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from svmbands import InputError, find_plume
from svmbands.core.image import Image
from svmbands.gas.plain import plume_mask
from svmbands.report.answer.console import closing_lines
from svmbands.sources.gases.plain_recipe import _plainest_band
from svmbands.study.load import load_study
from tests.gas import three_gases
from tests.gas.three_gases import PLUME_DEPTH, WAVENUMBERS, values_at
from tests.workflow.helpers import pixels_of, run_rules, save_config, save_table, summary_of


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    releases, depths = three_gases.write_releases(folder, seed=4, size=96)
    return run_rules(folder, releases=releases, recipe="plain"), depths


def cubes(folder, pattern):
    return np.array([loadmat(path)["cube"] for path in sorted(folder.glob(pattern))], dtype=float)


def test_its_pixels_are_plume_and_their_spectra_are_plain_differences(plain):
    output, depths = plain
    pixels = pixels_of(output)
    assert (values_at(pixels, depths) > PLUME_DEPTH).mean() > 0.99
    assert len(pixels["row"]) > 0.8 * sum((depth > 0.15).sum() for depth in depths.values())
    changes = {}
    for name in depths:
        background = cubes(output.parent, f"{name[:3]}/clear_*").mean(axis=0)
        changes[name] = cubes(output.parent, name)[0] - background
    np.testing.assert_allclose(pixels["spectra"], values_at(pixels, changes), atol=1e-9)


def test_it_trains_only_the_pairs_and_says_what_it_did(plain):
    output, summary = plain[0], summary_of(plain[0])
    assert summary["steps"] == ["subtract-background", "k-means", "standardize-pixel"]
    assert not {"shared", "detection"} & summary.keys()
    assert not (output / "model.h5").exists()
    assert len(summary["pairs"]) == 3
    for pair in summary["pairs"]:
        assert len(pair["kept"]) <= 6
        assert pair["accuracy"]["reduced"] >= pair["accuracy"]["full"] - 0.01 > 0.95
    page = (output / "report.html").read_text()
    assert "k-means" in page
    assert "damped" not in page
    assert "leaves drift" in closing_lines(output)


def test_the_config_in_the_summary_runs_again(plain):
    config = summary_of(plain[0])["config"]
    assert load_study(save_config(plain[0].parent, **config)).settings.recipe == "plain"


def test_find_plume_gives_the_workflows_pixels(plain):
    folder, pixels = plain[0].parent, pixels_of(plain[0])
    frames = find_plume(folder / "MeS/gas_*", background=folder / "MeS/clear_*", recipe="plain")
    is_gas = pixels["label"] == "MeS"
    np.testing.assert_array_equal(
        np.vstack([frame.change[frame.mask] for frame in frames]), pixels["spectra"][is_gas]
    )


def test_a_cube_without_a_plume_is_named_and_gives_no_pixels(tmp_path):
    releases, _ = three_gases.write_releases(tmp_path, seed=5, size=64)
    (tmp_path / "GAA/clear_3.mat").rename(tmp_path / "GAA/gas_5.mat")
    output = run_rules(tmp_path, releases=releases, recipe="plain", pairs=[["GAA", "TEP"]])
    assert "GAA/gas_5.mat" not in pixels_of(output)["source"]
    (warning,) = summary_of(output)["warnings"]
    assert warning["code"] == "no-plume"
    assert "GAA/gas_5.mat" in warning["message"]
    assert "the plume was missed in 1 of 13 cubes" in closing_lines(output).splitlines()[0]


@pytest.mark.parametrize(("size", "n_bands"), [(128, 3), (64, 20), (24, 20), (32, 300)])
def test_noise_drift_and_blinking_pixels_are_never_plume(size, n_bands):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        warmth = np.cumsum(rng.normal(size=(size, size, 1)), axis=0) * np.linspace(1, 2, n_bands)
        scene = 100 + warmth + rng.normal(0, 0.1, warmth.shape)
        change = 0.3 + 0.2 * warmth + rng.normal(0, 0.14, warmth.shape)
        change[rng.random((size, size)) < 0.005, n_bands // 2] += 30
        assert not plume_mask(Image.of(change), Image.of(scene)).any()


def test_a_camera_that_moved_is_refused(tmp_path):
    three_gases.write_releases(tmp_path, size=96)
    moved = np.roll(cubes(tmp_path, "GAA/gas_2.mat")[0], 3, axis=1)
    savemat(tmp_path / "GAA/gas_2.mat", {"cube": moved, "wavenumber": WAVENUMBERS})
    with pytest.raises(InputError, match=r"camera moved .*gas_2\.mat.*recipe: robust"):
        find_plume(tmp_path / "GAA/gas_*", background=tmp_path / "GAA/clear_*", recipe="plain")


@pytest.mark.parametrize(
    ("config", "key"),
    [
        ({"recipe": "plain", "simulate": {"background_frames": 0}}, "simulate.background_frames"),
        ({"recipe": "plain", "simulate": {"gases": ["GAA"]}}, "recipe"),
        ({"recipe": "plain", "bands": {"shared": 4}}, "bands.shared"),
        ({"recipe": "plain", "filters": {"design": 3}}, "filters"),
        ({"recipe": "plain", "interferents": ["ammonia"]}, "interferents"),
        ({"bands": {"shared": "None"}, "filters": {"design": 3}}, "filters"),
        ({"bands": {"shared": "none"}, "sensor": {"snr": 100}}, "sensor"),
        ({"bands": {"shared": "none"}, "split": {"repeats": 3}}, "split.repeats"),
        ({"bands": {"shared": "none"}, "interferents": ["ammonia"]}, "interferents"),
        ({"bands": {"shared": "none"}, "pairs": "none"}, "pairs"),
    ],
)
def test_keys_that_a_run_of_pairs_has_no_use_for_are_refused_by_name(tmp_path, config, key):
    with pytest.raises(InputError, match=f"{key}: "):
        load_study(save_config(tmp_path, **{"simulate": {}} | config))


def test_it_needs_releases_with_plume_free_cubes(plain, tmp_path):
    releases = {gas: {"cubes": str(plain[0].parent / gas / "gas_*")} for gas in ("GAA", "MeS")}
    with pytest.raises(InputError, match=r"releases\.GAA\.background: .*plume-free"):
        load_study(save_config(tmp_path, releases=releases, recipe="plain"))
    with pytest.raises(InputError, match="recipe: "):
        load_study(save_config(tmp_path, table=save_table(tmp_path / "t.tsv"), recipe="plain"))


def test_the_plume_is_pictured_in_its_own_band_and_not_in_that_of_the_drift():
    mask = np.zeros((20, 20), dtype=bool)
    mask[5:9, 5:9] = True
    change = np.array([5.0, 0, 0]) + mask[..., None] * np.array([0, 0, -1.0])
    assert _plainest_band(Image.of(change), mask) == 2
