"""Specimens, with their masks and references, from the config to `predict`."""

import csv
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from svmbands import InputError, predict, read_cube
from svmbands.sensor.model_file import read_model
from svmbands.storage.work import encode, load
from svmbands.study.load import load_study
from tests.laboratory import (
    CALIBRATION,
    NM,
    PLANTED,
    light,
    save_cube,
    save_specimens,
    specimen,
)
from tests.workflow.helpers import pixels_of, run_rules, save_config, save_scene, summary_of
from tests.workflow.test_commands import invoke

ONE_BAND = {"bands": {"shared": 1}, "pairs": "none"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("specimens")
    specimens, masks = save_specimens(folder)
    white = read_cube(folder / "sound/white.hdr").data
    white[:, 12] = 90
    save_cube(folder / "sound/white.hdr", white)
    config = {"specimens": specimens, "calibration": CALIBRATION, "preprocess": "absorbance"}
    output = run_rules(folder, **config, **ONE_BAND, split={"repeats": 2})
    return folder, output, specimens, masks


def mistakes_of(folder, **config):
    with pytest.raises(InputError) as error:
        load_study(save_config(folder, **config))
    return str(error.value)


def test_calibration_finds_the_planted_band_and_not_the_lamps(study):
    folder, output, *_ = study
    specimens = {"cubes": {name: f"{name}/{name}_*.hdr" for name in ("sound", "bruised")}}
    calibrated = summary_of(output)
    with pytest.raises(InputError, match="backdrops differ from class to class"):
        run_rules(folder, specimens=specimens, output="raw", **ONE_BAND)
    assert calibrated["repeats"]["kept"] == [[PLANTED], [PLANTED]]
    assert len(set(calibrated["repeats"]["accuracy"]["sensor"])) == 2


def test_masked_specimens_stay_whole_and_weigh_the_same(study):
    _, output, _, masks = study
    pixels, counts = pixels_of(output), {True: set(), False: set()}
    for name, mask in masks.items():
        in_cube = pixels["source"] == name
        (side,) = set(pixels["is_test"][in_cube].tolist())
        counts[side].add(in_cube.sum())
        assert mask[pixels["row"][in_cube], pixels["column"][in_cube]].all()
    assert [len(each) for each in counts.values()] == [1, 1]


def test_pixels_without_reflectance_are_counted(study):
    _, output, _, masks = study
    summary = summary_of(output)
    for source in summary["sources"]:
        mask, is_holed = masks[source["name"]], source["name"].startswith("sound")
        assert source["no_data_pixels"] == is_holed * len(mask)
        assert source["pixels"] == mask.sum() - is_holed * mask[:, 12].sum()
    assert "uncalibrated-pixels" in str(summary["warnings"])


def test_each_test_specimen_gets_one_decision(study):
    shared = summary_of(study[1])["shared"]
    with (study[1] / "tables/specimens.csv").open() as file:
        tested = [row for row in csv.DictReader(file) if row["is_test"] == "true"]
    assert shared["accuracy"]["sensor"] < shared["specimen_accuracy"]["sensor"] == 1
    assert len(tested) == shared["test_specimens"]
    assert all(row["sensor"] == row["class"] for row in tested)


def test_predict_calibrates_and_leaves_out_the_backdrop(study, tmp_path):
    cube, mask = specimen(np.random.default_rng(9), label=1)
    save_cube(tmp_path / "new.hdr", 100 + (cube - 100) / light(1) * light(0))
    save_cube(tmp_path / "new_white.hdr", 100 + light(0)[None])
    save_cube(tmp_path / "dark.hdr", np.full((2, 24, 12), 100))
    model, white, dark = study[1] / "model.h5", "{folder}/{stem}_white.hdr", tmp_path / "dark.hdr"
    (result,) = predict(model, tmp_path / "*.hdr", white=white, dark=dark)
    assert result.names == ["background", "sound", "bruised", "unknown"]
    assert (result.classes[mask] == 2).mean() > 0.95
    assert not result.classes[~mask].any()
    assert result.warnings == []
    arguments = "predict", model, tmp_path / "new.hdr", "-o", tmp_path / "maps"
    assert "need --white and --dark" in invoke(*arguments, status=1)
    assert "needs --dark too" in invoke(*arguments, "--white", white, status=1)
    assert "Warning" not in invoke(*arguments, "--white", white, "--dark", dark)


def test_a_tables_backdrop_rows_are_background_as_a_cubes_pixels_are(study, tmp_path):
    counts, mask = specimen(np.random.default_rng(9), label=1)
    spectra = (counts - 100) / light(1)
    rows = [spectra[~mask][0], spectra[mask][0], np.r_[np.nan * NM[:6], spectra[0, 0, 6:]]]
    header = ",".join(f"{nm} nm" for nm in NM)
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",", header=header, comments="")
    (result,) = predict(study[1] / "model.h5", tmp_path / "rows.csv", output=tmp_path)
    assert [result.names[n] for n in result.classes[:2]] == ["background", "bruised"]
    written = csv.DictReader((tmp_path / "rows_classes.csv").read_text().splitlines())
    assert [row["predicted_class"] for row in written] == ["background", "bruised", ""]


@pytest.mark.parametrize(
    "steps", [["absorbance", "snv"], [{"smooth": 5}, "msc", {"derivative": 1, "window": 5}]]
)
def test_the_sensor_ignores_the_dropped_bands_of_cubes_and_references(tmp_path, monkeypatch, steps):
    # Like the choice of bands, that between vote and mean is made on all bands.
    monkeypatch.setattr(
        "svmbands.tasks.specimens.whole_specimens._mean_beats_vote", lambda *_: False
    )
    specimens, masks = save_specimens(tmp_path, count=3)
    (tmp_path / "masks").mkdir()
    for name, mask in masks.items():
        np.save(tmp_path / "masks" / name.split("/")[1].replace(".hdr", ".npy"), mask)
    kept, rng, results = [2, PLANTED, 7], np.random.default_rng(0), []
    config = {"calibration": CALIBRATION, "preprocess": steps}
    config |= {"specimens": specimens | {"mask": "masks/{stem}.npy"}}
    for _ in range(2):
        output = run_rules(tmp_path, "train_shared", bands={"shared": 3, "include": kept}, **config)
        scores = load(output / "work/shared.h5")[0].evaluations
        # A filter that is off its centre does see the neighbouring bands.
        model = replace(read_model(output / "model.h5"), centre_error=None)
        results.append((encode(model), encode(scores["sensor"])))
        results.append(encode(scores["reduced"]))
        for header in tmp_path.glob("*/*.hdr"):
            cube = read_cube(header).data
            noise = cube if "dark" in header.name else rng.uniform(200, 3000, cube.shape)
            save_cube(header, np.where(np.isin(np.arange(1, 13), kept), cube, noise))
    assert results[0] == results[2]
    assert results[1] != results[3]


def test_without_masks_every_pixel_counts_and_a_stuck_band_is_left_out(tmp_path):
    names = save_specimens(tmp_path, count=3)[1]
    for name in names:
        cube = read_cube(tmp_path / name).data
        save_cube(tmp_path / name, np.where(np.arange(12) == 5, 7, cube))
    cubes = {name: f"{name}/{name}_*.hdr" for name in ("sound", "bruised")}
    output = run_rules(tmp_path, "split", specimens={"cubes": cubes, "mask": "None"})
    overview = load(output / "work/overview.h5")
    assert overview.bad == [6]
    assert [file.pixels for file in overview.provenance.files] == [m.size for m in names.values()]


def write_sheet(folder, rows, separator=";"):
    lines = ["Harvest of May", "", *(separator.join(row) for row in rows)]
    (folder / "samples.csv").write_text("\n".join(lines))
    return {"file": "samples.csv", "cube": "path", "label": "state", "group": "tree"}


def test_a_sheets_groups_stay_whole_and_its_test_set_may_lack_a_class(tmp_path):
    names = save_specimens(tmp_path, count=4)[1]
    rows = [
        [name.replace("/", "\\"), name.split("/")[0], f"tree {name[-5]}", "train"] for name in names
    ]
    rows[0][2:] = "tree 9", "Test"
    sheet = write_sheet(tmp_path, [["Path", "State", "Tree", "Set"], *rows])
    pixels = pixels_of(run_rules(tmp_path, "split", specimens={"sheet": sheet}))
    trees = [{name[-5] for name in pixels["source"][pixels["is_test"] == side]} for side in (0, 1)]
    assert trees[0] & trees[1] <= {"0"}
    split = {"test": {"column": "set", "value": "test"}}
    summary = summary_of(run_rules(tmp_path, specimens={"sheet": sheet}, split=split))
    assert summary["shared"]["test_specimens"] == 1
    assert summary["shared"]["recall"]["sensor"][0] is None
    assert "class-untested" in str(summary["warnings"])


def test_all_faults_in_the_files_are_listed_together(tmp_path):
    names = list(save_specimens(tmp_path, count=3)[1])
    for name in names:
        np.save(
            tmp_path / name.replace(".hdr", ".npy"),
            np.ones(read_cube(tmp_path / name).data.shape[:2]),
        )
    np.save(tmp_path / "sound/sound_1.npy", np.zeros((27, 24)))
    (tmp_path / "bruised/dark.hdr").unlink()
    save_cube(tmp_path / "sound/white.hdr", np.ones((4, 23, 12)))
    rows = [[name, name.split("/")[0], name] for name in names]
    rows += [["gone.hdr", "sound", "x"], ["", "sound", "y"], [names[0], "rotten", "z"]]
    sheet = write_sheet(tmp_path, [["path", "state", "tree"], *rows])
    specimens = {"sheet": sheet, "mask": "{folder}/{stem}.npy"}
    told = mistakes_of(tmp_path, specimens=specimens, calibration=CALIBRATION)
    for words in (
        r"row 10: gone.hdr does not exist",
        r"row 11: its 'path' is empty",
        r"row 12: sound/sound_0.hdr is in the class 'rotten', but also in 'sound'",
        r"bruised/dark.hdr does not exist",
        r"sound/white.hdr has 23 columns, but \S+ has 24",
        r"sound/sound_1.npy is empty",
        r"the class 'rotten' has 0",
    ):
        assert re.search(words, told), told


def test_empty_masks_and_swapped_references_are_listed_before_any_training(tmp_path):
    specimens, _ = save_specimens(tmp_path, count=3)
    bare = 100 + light(0) * np.random.default_rng(0).normal(0.06, 0.01, (20, 24, 12))
    save_cube(tmp_path / "sound/sound_1.hdr", bare)
    shutil.copy(tmp_path / "bruised/white.img", tmp_path / "bruised/dark.img")
    with pytest.raises(
        InputError, match=r"(?s)sound_1.hdr is empty.*bruised_2.hdr has no data once"
    ):
        run_rules(tmp_path, specimens=specimens, calibration=CALIBRATION)
    assert not list(tmp_path.glob("out/logs/train*"))


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"split": {"by": "pixel"}}, "would split a specimen"),
        ({"split": {"test": "sound/sound_[01].hdr"}}, "needs 2 to train on"),
        ({"split": {"test": "sound/sound_0.hdr", "repeats": 3}}, "fixes the split"),
        ({"split": {"test": "sound/white.hdr"}}, "none is among the input's cubes"),
        ({"split": {"repeats": 10**6}}, "less than or equal to 200"),
        ({"preprocess": {"smooth": 13}}, "wider than the 12 bands"),
    ],
)
def test_settings_that_cannot_hold_are_refused(tmp_path, config, words):
    specimens, _ = save_specimens(tmp_path, count=3)
    assert words in mistakes_of(tmp_path, specimens=specimens, calibration=CALIBRATION, **config)


def test_scenes_in_a_list_are_held_out_whole_and_their_classes_matched_by_name(tmp_path):
    scenes = []
    for number in range(3):
        labels = save_scene(tmp_path / f"day{number}", 2, seed=number)[2]
        np.save(tmp_path / f"day{number}/labels.npy", 3 - labels if number else labels)
        names = {"1": "grass", "2": "soil"} if number else {"1": "soil", "2": "grass"}
        files = {"cube": f"day{number}/cube.hdr", "labels": f"day{number}/labels.npy"}
        scenes.append(files | {"names": names})
    output = run_rules(tmp_path, scene=scenes, **ONE_BAND)
    pixels = pixels_of(output)
    assert len(set(zip(pixels["source"], pixels["fold"], strict=True))) == 3
    assert set(pixels["fold"]) == {1, 2, 3}
    assert summary_of(output)["shared"]["accuracy"]["sensor"] > 0.99
    pixels = pixels_of(run_rules(tmp_path, "split", scene=scenes, split={"test": "day[02]/*.hdr"}))
    assert set(pixels["source"][~pixels["is_test"]]) == {"day1/cube.hdr"}
