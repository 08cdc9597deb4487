"""Designed and given filters, from the config to the maps of a built sensor."""

import csv

import numpy as np
import pytest

from svmbands import InputError, predict
from svmbands.core import image
from svmbands.gas.frames.background import from_plume_free
from svmbands.gas.frames.drift import Drift
from svmbands.sensor.model_file import read_model
from svmbands.storage.work import encode, load
from tests.gas import ground
from tests.gas.field import bump
from tests.gas.strangers import strange_release
from tests.workflow.helpers import (
    HOLD_OUT,
    MICRONS,
    pixels_of,
    run_rules,
    save_envi,
    save_release,
    summary_of,
)
from tests.workflow.test_library import save_tile, sunlit_library

NM = np.arange(500.0, 900, 10)
ONE_PAIR = {"pairs": [[1, 2]], "scene": {"cube": "cube.hdr", "labels": "labels.npy"}}


def save_broad_scene(folder, seed=0):
    """Class 2 stands out around 600 nm, and class 3 around 780 nm."""
    rng = np.random.default_rng(seed)
    labels = np.kron(rng.permutation(36).reshape(6, 6) % 3 + 1, np.ones((6, 6), dtype=int))
    features = 1.5 * np.array([0 * NM, 0 * NM, bump(NM, 600, 60), bump(NM, 780, 60)])
    cube = 50 + rng.standard_normal((36, 36, 40)) + features[labels]
    save_envi(folder / "cube.hdr", cube, NM, "nm")
    np.save(folder / "labels.npy", labels)
    return cube, labels


def table_of(output, name):
    with (output / "tables" / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def built(output, cube):
    """What the sensor records, with its centres and widths, by the tables alone."""
    order, curves = table_of(output, "filters"), table_of(output, "filter_curves")
    weights = [[float(row[f"filter_{each['filter']}"]) for each in order] for row in curves]
    centres, widths = (np.array([float(row[key]) for row in order]) for key in ("centre", "width"))
    return cube @ np.array(weights), centres, widths


@pytest.fixture(scope="module")
def designed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("designed")
    save_broad_scene(folder)
    given = {
        "<b>=blind": [{"centre": 690, "width": 30}],
        "even": [{"centre": 780, "width": 60}, {"centre": 600, "width": 60}],
    }
    filters = {"design": 2, "width": "10-100 nm", "tolerance": "15 nm", "given": given}
    config = ONE_PAIR | {"split": {"by": "pixel"}, "sensor": {"unknown_rate": 0}}
    return run_rules(folder, **config, bands={"shared": 3, "keep": 1}, filters=filters)


def test_designed_filters_find_the_features_and_beat_bands_and_bins(designed):
    filters = summary_of(designed)["filters"]
    ours, ideal, blind = (
        filters["designed"],
        filters["given"]["even"],
        filters["given"]["<b>=blind"],
    )
    np.testing.assert_allclose(ours["centres"], [600, 780], atol=10)
    assert len(filters["bands"]["kept"]) == len(filters["even"]["centres"]) == 2
    for other in (filters["bands"], filters["even"], blind):
        assert other["difference"] == pytest.approx(other["accuracy"] - ours["accuracy"])
        assert other["difference_interval"][0] < other["difference"] < 0
    assert max(each["difference_interval"][1] for each in (filters["bands"], blind)) < 0
    assert ideal["difference_interval"][0] < 0 < ideal["difference_interval"][1]
    assert np.ptp(ideal["difference_interval"]) < np.ptp(ideal["interval"])
    assert 0.8 < ours["worst_with_tolerance"] < ours["accuracy_with_tolerance"] < ours["accuracy"]
    assert filters["curve"]["designed"][-1] > filters["curve"]["even"][-1]
    page = (designed / "report.html").read_text()
    assert '<p class="choice">2 filters tell' in page
    assert "&lt;b&gt;=blind" in page


def test_the_order_sheet_states_the_stored_models_filters(designed):
    rows, ours = table_of(designed, "filters"), summary_of(designed)["filters"]["designed"]
    for row, centre, width in zip(rows, ours["centres"], ours["widths"], strict=True):
        edges = [float(row[key]) for key in ("low_edge", "high_edge_nm", "width_nm")]
        assert edges == pytest.approx([centre - width / 2, centre + width / 2, width])
        assert float(row["cost_without"]) > 0.15
    pixels, (mapped,) = (
        pixels_of(designed),
        predict(designed / "model.h5", designed.parent / "cube.hdr"),
    )
    named = np.array(mapped.names)[mapped.classes[pixels["row"], pixels["column"]]]
    assert (named == pixels["label"])[pixels["is_test"]].mean() == pytest.approx(ours["accuracy"])


def test_a_full_cube_and_the_built_sensor_give_the_same_map(designed, tmp_path, monkeypatch):
    model, (cube, labels) = designed / "model.h5", save_broad_scene(tmp_path, seed=1)
    channels, centres, widths = built(designed, cube)
    save_envi(tmp_path / "built.hdr", channels, centres, "nm", fwhm=list(widths))
    save_envi(tmp_path / "turned.hdr", channels[..., ::-1], 1e7 / centres[::-1], "Wavenumber")
    save_envi(tmp_path / "off.hdr", channels, centres + 8, "nm")
    np.save(tmp_path / "bare.npy", channels)
    monkeypatch.setattr(image, "STRIP_VALUES", 5000)
    (full,) = predict(model, tmp_path / "cube.hdr")
    assert (full.classes == labels).mean() > 0.85
    with pytest.warns(UserWarning, match="a channel for each filter"):
        maps = predict(
            model, [tmp_path / n for n in ("built.hdr", "turned.hdr", "off.hdr", "bare.npy")]
        )
    for each in maps:
        np.testing.assert_array_equal(each.classes, full.classes)
    codes = [[warning.code for warning in each.warnings] for each in maps]
    assert codes == [[], [], ["bands-differ"], ["assumed-format"]]
    save_envi(tmp_path / "other.hdr", channels, [600, 880], "nm")
    with pytest.raises(InputError, match=r"but they are 1, 2 \(600, 880 nm\)"):
        predict(model, tmp_path / "other.hdr")


def test_nothing_of_a_design_is_learned_from_test_pixels(tmp_path):
    def learned():
        config = {"bands": {"shared": 1, "keep": 1}, "filters": {"design": 1, "tolerance": 3}}
        output = run_rules(tmp_path, "train_filters", scene=scene, split=HOLD_OUT, **config)
        result = load(output / "work" / "filters.h5")[0]
        everything = [read_model(output / "model.h5"), result.curve, result.stored_set.stored.costs]
        return (
            encode(everything),
            result.stored_set.evaluations["sensor"].scores.overall.value,
            pixels_of(output),
        )

    (cube, _), scene = save_broad_scene(tmp_path), ONE_PAIR["scene"] | {"ignore": [3]}
    before, accuracy, pixels = learned()
    rows, columns = pixels["row"][pixels["is_test"]], pixels["column"][pixels["is_test"]]
    cube[rows, columns] = np.random.default_rng(0).uniform(0, 100, (len(rows), 40))
    save_envi(tmp_path / "cube.hdr", cube, NM, "nm")
    after, ruined, _ = learned()
    assert after == before
    assert ruined < 0.65 < 0.85 < accuracy


def test_constraints_bind_every_set_of_bands_and_a_given_set_can_be_stored(tmp_path):
    save_broad_scene(tmp_path)
    bands = {
        "include": ["852 nm"],
        "exclude": ["590-610 nm", 28, 30],
        "spacing": "50 nm",
        "shared": 3,
    }
    given = {"paper": [{"band": 29}, {"centre": 570}]}
    config = ONE_PAIR | {"scene": ONE_PAIR["scene"] | {"ignore": [3]}, "split": HOLD_OUT}
    output = run_rules(
        tmp_path, **config, bands=bands, filters={"given": given, "use": "paper", "tolerance": 2}
    )
    summary = summary_of(output)
    for kept in (summary["shared"]["kept"], summary["pairs"][0]["kept"]):
        assert 36 in kept
        assert not {10, 11, 12} & set(kept)
        assert np.diff(kept).min() >= 5
    assert summary["filters"]["bands"]["accuracy"] == summary["shared"]["accuracy"]["sensor"]

    assert [row["band"] for row in table_of(output, "filters")] == ["29", "8"]
    np.testing.assert_array_equal(read_model(output / "model.h5").filters.centres, [780, 570])


def test_filters_for_releases_name_the_gas_alike_in_both_kinds_of_cube(tmp_path):
    releases = {
        name: save_release(tmp_path / name, 0, gas, size=48)[0] for gas, name in enumerate("AB")
    }
    config = {"bands": {"shared": 4, "keep": 2}, "filters": {"design": 4}}
    output = run_rules(tmp_path, releases=releases, **config)
    summary = summary_of(output)
    assert summary["detection"] == summary["filters"]["designed"]["detection"]
    clear, frames, signals = strange_release(0, 1, size=48, n_frames=1, take=2)
    for number, cube in enumerate([*frames, *clear]):
        save_envi(tmp_path / f"full_{number}.hdr", cube)
        save_envi(tmp_path / f"built_{number}.hdr", *built(output, cube)[:2])
    (full,), (sensor,) = (
        predict(
            output / "model.h5",
            tmp_path / f"{kind}_0.hdr",
            background=tmp_path / f"{kind}_[1-9].hdr",
        )
        for kind in ("full", "built")
    )
    assert (full.classes[signals[0] > 10] == 2).mean() > 0.95
    assert (full.classes != sensor.classes).sum() <= 3  # a pixel at a threshold may go either way


def test_filtering_before_drift_is_removed_changes_less_than_the_noise():
    """Training filters the bands' residuals, and `predict` filters first."""
    clear, (frame,), (signal,) = strange_release(0, 1, size=48, n_frames=1)
    weights = bump(MICRONS, np.array([[8.6], [9.7], [10.8]]), 0.6).T

    def residual(through):
        reference = from_plume_free([image.Image.of(c @ through) for c in clear]).reference.view()
        drift = Drift.fit(frame @ through, reference, signal < 0.5, 1)
        return drift.remove(frame @ through, reference, step=1)

    first, last = residual(weights), residual(np.eye(20)) @ weights
    assert ((first - last).std(axis=(0, 1)) < 0.25 * first[signal < 0.5].std(axis=0)).all()


def test_the_limit_of_designed_filters_holds_for_a_sensor_in_sunlight(tmp_path):
    library = sunlit_library(tmp_path, ground.tile(0)[0])
    config = {"bands": {"shared": 3, "keep": 2}, "filters": {"design": 3}}
    output = run_rules(tmp_path, library=library, **config)
    sets = summary_of(output)["filters"]
    limits = {
        key: sets[key]["detection"]["gases"]["gas"]["limit"]["sensor"]
        for key in ("designed", "bands", "even")
    }
    assert limits["designed"] < min(limits["bands"], limits["even"])

    cube, amount = ground.tile(1, peak=2 * limits["designed"])
    save_envi(tmp_path / "built.hdr", *built(output, cube)[:2], "nm")
    full, sensor = predict(
        output / "model.h5", [save_tile(tmp_path / "full.hdr", cube), tmp_path / "built.hdr"]
    )
    np.testing.assert_allclose(sensor.scores["gas"], full.scores["gas"], atol=0.01)
    at_limit = np.abs(amount / limits["designed"] - 1) < 0.15
    found = sensor.scores["gas"][at_limit] > sets["designed"]["detection"]["threshold"]
    assert 0.75 < found.mean() < 0.98
    assert np.median(sensor.amounts["gas"][at_limit] / amount[at_limit]) == pytest.approx(
        1, abs=0.15
    )
