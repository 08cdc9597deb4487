"""Each kind of input, from its files to the results."""

import csv
import html
import re
from dataclasses import replace

import h5py
import numpy as np
import pytest
from PIL import Image
from ruamel.yaml import YAML

from svmbands import read_cube
from svmbands.files import refs as files
from svmbands.study import study
from tests.workflow.helpers import (
    HOLD_OUT,
    MICRONS,
    ROOT,
    command,
    pixels_of,
    run_rules,
    save_envi,
    save_release,
    save_scene,
    save_table,
    summary_of,
    warning_codes,
)


def test_scene_keeps_the_planted_bands_and_leaves_out_bad_data(tmp_path):
    scene, cube, _ = save_scene(tmp_path)
    cube[..., 0], cube[0, :5], cube[1, :3, 4], cube[2, :2] = 7, -99, np.nan, 0
    more = {"data ignore value": -99, "bbl": [1] * 7 + [0]}
    save_envi(tmp_path / "cube.hdr", cube, 400 + 50 * np.arange(8), "nm", **more)
    scene["names"] = {2: "two"}
    bands = {"keep": 2, "shared": 3, "exclude": [7]}
    output = run_rules(tmp_path, scene=scene, bands=bands, svm={"solver": "highs"}, split=HOLD_OUT)
    summary, pixels = summary_of(output), pixels_of(output)
    assert [pair["kept"] for pair in summary["pairs"]] == [[2, 4], [2, 6], [4, 6]]
    assert summary["shared"]["kept"] == [2, 4, 6]
    assert (summary["bands"]["bad"], summary["bands"]["excluded"]) == ([1, 8], [7])
    assert summary["sources"] == [{"name": "cube.hdr", "pixels": 2294, "no_data_pixels": 10}]
    assert set(summary["checksums"]) == {"cube.hdr", "cube.img", "labels.npy"}
    assert not summary["simulated"]

    pair, scaling = summary["pairs"][0], summary["standardize"]
    assert pair["classes"] == ["1", "two"]
    assert pair["models"]["full"]["solvers"] == ["highs"]
    tested = pixels["is_test"] & (pixels["label"] != "3")
    features = (pixels["spectra"][tested] - scaling["centre"]) / scaling["spread"]
    right = (features @ pair["weights"] + pair["bias"] > 0) == (pixels["label"][tested] == "1")
    assert right.mean() == pytest.approx(pair["accuracy"]["reduced"])
    assert np.sum(pair["confusion"]["full"][0]) == summary["classes"]["1"]["test"]


def test_a_pairs_weights_apply_to_the_summarys_scaling_beside_a_far_class(tmp_path):
    scene, cube, labels = save_scene(tmp_path)
    cube[labels == 3] += 40
    save_envi(tmp_path / "cube.hdr", cube, 400 + 50 * np.arange(8), "nm")
    output = run_rules(
        tmp_path, scene=scene, pairs=[[1, 2]], bands={"keep": 1, "shared": 2}, split=HOLD_OUT
    )
    summary, pixels = summary_of(output), pixels_of(output)
    (pair,), scaling = summary["pairs"], summary["standardize"]
    tested = pixels["is_test"] & (pixels["label"] != "3")
    features = (pixels["spectra"][tested] - scaling["centre"]) / scaling["spread"]
    right = (features @ pair["weights"] + pair["bias"] > 0) == (pixels["label"][tested] == "1")
    assert right.mean() == pytest.approx(pair["accuracy"]["reduced"])
    assert right.mean() > 0.99


def test_a_copy_of_a_kept_band_is_reported_as_its_free_substitute(tmp_path):
    scene, cube, _ = save_scene(tmp_path, 2)
    cube[..., 3], cube[..., 6] = cube[..., 3].T, 2 * cube[..., 1] + 5
    save_envi(tmp_path / "cube.hdr", cube, 400 + 50 * np.arange(8), "nm")
    output = run_rules(tmp_path, scene=scene, bands={"exclude": [1], "shared": 1})
    (kept,) = summary_of(output)["shared"]["substitutes"]
    assert (kept["band"], kept["options"]) == (2, [{"band": 7, "cost": pytest.approx(0)}])
    assert kept["cost_without"] > 0.2
    assert "shared,,,2,450.0,nm,7,700.0,0.0" in (output / "tables" / "substitutes.csv").read_text()
    assert summary_of(output)["shared"]["regions"][0]["bands"] == [2, 7]
    assert '<td class="text">700</td>' in (output / "report.html").read_text()


def test_a_title_and_empty_rows_in_a_table_change_no_result(tmp_path):
    table = save_table(tmp_path / "t.tsv") | {"group": None}
    plain = summary_of(run_rules(tmp_path, table=table, split=HOLD_OUT))
    text = (tmp_path / "t.tsv").read_text()
    (tmp_path / "t.tsv").write_text("My spectra\n" + text.replace("\n", "\n\n", 30))
    assert summary_of(run_rules(tmp_path, table=table, split=HOLD_OUT))["pairs"] == plain["pairs"]


def test_too_many_pixels_are_sampled_and_the_pixel_split_is_labelled(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "_MAX_PIXELS", 600)
    output = run_rules(tmp_path, scene=save_scene(tmp_path, 2)[0], split={"by": "pixel"})
    assert warning_codes(output) == {"subsampled", "optimistic-split"}
    assert 500 < len(pixels_of(output)["label"]) < 700


def test_names_stay_plain_text_and_groups_stay_whole(tmp_path):
    names = ['=a/b "{c}" $é^$', "<script>NA"]
    output = run_rules(tmp_path, draw=True, table=save_table(tmp_path / "t.tsv", names))
    page = (output / "report.html").read_text()
    assert page.count("<script>") == 1  # the slider's
    assert all(name in html.unescape(page) for name in names)
    assert not re.search(r'src="(?!data:)', page)
    assert all((output / link).is_file() for link in re.findall(r'href="([^#"]+)"', page))
    with (output / "tables" / "accuracy.csv").open(newline="") as table:
        row = next(csv.DictReader(table))
    assert (row["class_a"], row["class_b"]) == (names[1], "'" + names[0])
    pixels = pixels_of(output)
    groups = np.char.add(pixels["label"].astype(str), ((pixels["row"] - 2) // 12).astype(str))
    assert set(groups[pixels["is_test"]]).isdisjoint(groups[~pixels["is_test"]])


def test_other_formats_units_and_orders_give_the_same_pixels(tmp_path):
    releases = {name: save_release(tmp_path / name, 0, k)[0] for k, name in enumerate("AB")}
    plain = pixels_of(run_rules(tmp_path, "split", releases=releases))
    series = np.array([read_cube(tmp_path / "B" / f"gas_{n}.hdr").data for n in range(1, 5)])
    with h5py.File(tmp_path / "series.h5", "w") as file:
        file["radiance"], file["dark"] = series[..., ::-1].transpose(3, 0, 1, 2), series[0]
    releases["B"]["cubes"] = {
        "file": "series.h5",
        "dataset": "radiance",
        "axes": ["band", "time", "row", "column"],
        "wavelengths": (1e4 / MICRONS[::-1]).round(2).tolist(),
        "unit": "cm-1",
    }
    mixed = pixels_of(run_rules(tmp_path, "split", releases=releases))
    np.testing.assert_array_equal(mixed["spectra"], plain["spectra"])
    assert mixed["source"][-1] == "series.h5:radiance[4]"


@pytest.mark.parametrize("n_cubes", [1, 4])
def test_masks_replace_clustering_even_without_a_background(tmp_path, n_cubes):
    releases, wanted = {}, 0
    for gas, name in enumerate("AB"):
        signals = save_release(tmp_path / name, 0, gas, strength=3)[1][-n_cubes:]
        for number, signal in enumerate(signals):
            Image.fromarray(signal > 60).save(tmp_path / name / f"mask_{number}.png")
        cubes = [f"{name}/gas_{4 - back}.hdr" for back in range(n_cubes)][::-1]
        releases[name] = {"cubes": cubes, "masks": f"{name}/mask_*.png"}
        wanted += (signals > 60).sum()
    summary = summary_of(run_rules(tmp_path, releases=releases, bands={"keep": 5, "shared": 5}))
    assert sum(counts["pixels"] for counts in summary["classes"].values()) == wanted
    assert summary["pairs"][0]["accuracy"]["full"] > 0.95


@pytest.mark.slow
def test_indian_pines_example(tmp_path):
    script = command(tmp_path / "data", module="examples.write_indian_pines", cwd=ROOT)
    assert script.returncode == 0, script.stderr

    config = YAML(typ="safe").load(ROOT / "examples" / "indian_pines.yaml") | {"output": "out"}
    pixels = pixels_of(run_rules(tmp_path, "split", **config))
    names = set(pixels["label"])
    assert len(names) == 16
    for fold in range(1, 6):
        assert names == set(pixels["label"][pixels["fold"] != fold])

    config["scene"]["ignore"] = sorted(names - {"corn-notill", "woods"})
    summary = summary_of(run_rules(tmp_path, **config))
    assert summary["classes"]["corn-notill"]["pixels"] == 1428
    assert summary["bands"]["centres"][0] == 400.02
    assert summary["pairs"][0]["accuracy"]["sensor"] > 0.98


def test_a_file_of_time_steps_is_opened_once_and_again_when_it_changes(tmp_path, monkeypatch):
    path, opened = tmp_path / "steps.npy", []
    real = files.open_cubes
    monkeypatch.setattr(files, "open_cubes", lambda *a, **k: opened.append(1) or real(*a, **k))
    for n_steps in (30, 40):
        np.save(path, np.arange(n_steps, dtype="f4")[:, None, None, None] + np.zeros((2, 3, 4)))
        ref = files.CubeRef("", str(path), None, files.stamps((path,)), "time,row,column,band")
        firsts = [replace(ref, frame=n).open().read()[0, 0, 0] for n in range(n_steps)]
        assert firsts == list(range(n_steps))
    assert len(opened) == 2
