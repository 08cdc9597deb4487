"""Nothing related lies on both sides of a split, or of a fold."""

import re

import numpy as np
import pytest
from scipy.spatial import KDTree

from svmbands import InputError
from svmbands.analysis.splitting.related import Related
from tests import quantities, related, studies
from tests.studies import NM, dataset_of
from tests.workflow.helpers import save_envi


def assert_whole(data, whole):
    for each in np.unique(whole):
        is_member = whole == each
        assert (
            len(set(data.is_test[is_member]))
            == len(set(data.fold[is_member]))
            == len(set(data.group[is_member]))
            == 1
        )
        assert len(set(data.units.number[is_member])) == 1


def planted(specimens, repeats):
    return studies.scans(np.random.default_rng(0), specimens, repeats)[2]


@pytest.mark.parametrize(
    ("specimens", "repeats", "name", "within"),
    [
        (60, 3, None, 0.003),
        (12, 12, None, 0.006),
        (60, 3, "s{:02d}_{}", 0.03),
        (60, 3, "scan{1}-Apple {0}", 0.03),
        (6, 20, "2024-03-{:02d}", 0.06),
    ],
)
def test_a_tables_repeats_are_found_from_spectra_or_names(
    tmp_path, specimens, repeats, name, within
):
    config = studies.table(
        tmp_path, np.random.default_rng(0), specimens, repeats, name, within=within
    )
    data, summary, _ = dataset_of(tmp_path, config)
    assert_whole(data, planted(specimens, repeats))
    assert (summary.repeats, summary.split_by) == (specimens * repeats, ["group"] * 2)
    assert len(set(data.group)) > 0.8 * specimens


def test_noisy_repeats_in_a_row_are_tested_together(tmp_path):
    config = studies.table(tmp_path, np.random.default_rng(0), 60, 3, in_order=True, within=0.03)
    data, summary, _ = dataset_of(tmp_path, config)
    assert summary.split_by == ["stretch"] * 2
    assert (np.ptp(data.fold.reshape(60, 3), axis=1) == 0).mean() > 0.95
    assert (np.ptp(data.group.reshape(60, 3), axis=1) == 0).mean() > 0.6


@pytest.mark.parametrize("split", [{}, {"test_fraction": 0.3}])
@pytest.mark.parametrize(
    "lots",
    [
        {"count": 14},
        {"count": 20, "size": 120, "classes": True, "within": 0.003},
        {"count": 6, "named": True, "shuffled": True},
    ],
)
def test_lots_are_held_out_whole(tmp_path, lots, split):
    rng, count, size = np.random.default_rng(0), lots["count"], lots.get("size", 25)
    lot = np.repeat(np.arange(count), rng.integers(size * 2 // 3, size * 4 // 3 + 1, count))
    config = related.lots(tmp_path, np.random.default_rng(0), **{"within": 0.005} | lots)
    data = dataset_of(tmp_path, config | {"split": split})[0]
    assert_whole(data, rng.permutation(lot) if "shuffled" in lots else lot)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("drift", [{}, {"directions": 1, "scatter": 0.01}])
def test_a_drifting_series_is_tested_in_five_runs_of_rows(tmp_path, seed, drift):
    data, summary, study = dataset_of(
        tmp_path, related.drift(tmp_path, np.random.default_rng(seed), 200, **drift)
    )
    assert np.diff(data.fold).min() == 0 and data.fold[-1] == 5
    assert summary.interval_unit == "stretch"
    assert not studies.shared_result(data, study, 2).beats_guessing


def test_a_second_round_of_scans_stays_with_the_first(tmp_path):
    spectra, label, whole, scan = studies.scans(np.random.default_rng(0), 80, 2, within=0.002)
    rows = np.lexsort((whole, scan))
    spectra = spectra + 0.004 * scan[:, None] * studies.bump(800, 200)
    config = studies.write_rows(tmp_path / "t.csv", spectra[rows], kind=label[rows])
    fold = dataset_of(tmp_path, config)[0].fold
    assert (fold[:80] == fold[80:]).mean() > 0.95


def test_samples_that_follow_many_blanks_are_spread_over_the_folds(tmp_path):
    rng = np.random.default_rng(0)
    values = np.append(np.zeros(50), rng.uniform(1, 9, 10).round(2))
    config = quantities.table(tmp_path / "t.csv", quantities.spectra_of(rng, values), values)
    assert dataset_of(tmp_path, config)[0].fold[50:].tolist() == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]


def test_a_table_that_is_sorted_by_value_has_its_whole_range_in_every_fold(tmp_path):
    spectra, values = quantities.samples(200)
    order = np.argsort(values)
    data = dataset_of(
        tmp_path, quantities.table(tmp_path / "t.csv", spectra[order], values[order])
    )[0]
    assert min(np.ptp(data.pixels.value[data.fold == fold]) for fold in range(1, 6)) > 8


@pytest.mark.parametrize("cell", [1, 8])
def test_a_smooth_map_is_held_out_in_parts_as_large_as_its_patches(tmp_path, cell):
    data = dataset_of(tmp_path, related.smooth_map(tmp_path, np.random.default_rng(0), cell=cell))[
        0
    ]
    assert np.bincount(data.fold)[1:].min() >= 27**2
    fold = data.of_fold(1)
    places = np.column_stack([fold.pixels.row, fold.pixels.column])
    assert KDTree(places[fold.is_test]).query(places[~fold.is_test], p=np.inf)[0].min() > 6
    assert len(data.fold) == 80**2  # the gaps cost the stored model nothing


def test_a_rough_map_keeps_the_usual_blocks(tmp_path):
    data = dataset_of(tmp_path, related.smooth_map(tmp_path, np.random.default_rng(0), width=1))[0]
    assert len(set(data.units.number)) == 25


def test_repeats_are_found_in_a_table_too_long_to_cluster():
    spectra, label, whole, _ = studies.scans(np.random.default_rng(0), 800, 2, within=0.001)
    found = Related(spectra, label, np.arange(1600))
    found.by_nearness(found.group)
    assert np.mean([len(set(found.group[whole == each])) == 1 for each in range(800)]) > 0.99


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("tightness", [1, 1000])
def test_tight_classes_and_idle_names_are_no_repeats(tmp_path, seed, tightness):
    rng, label = np.random.default_rng(seed), np.arange(90) // 30
    sample_spectra = studies.smooth(rng, 90, 0.02) + rng.normal(0, 0.002, (90, 20))
    spectra = (
        0.5
        + studies.smooth(rng, 3, 0.1)[label]
        + sample_spectra / np.where(label, 1, tightness)[:, None]
    )
    ids = [f"{'abc'[each]}_{row}" for row, each in enumerate(label)]
    config = studies.write_rows(
        tmp_path / "t.csv", spectra, kind=label, id=ids, box=rng.integers(15, size=90)
    )
    summary = dataset_of(tmp_path, config)[1]
    assert (summary.repeats, summary.split_by, summary.provenance.notices) == (0, ["pixel"] * 3, [])


def test_a_given_test_set_costs_no_training_row_and_its_repeats_are_not_scored(tmp_path):
    summary = dataset_of(tmp_path, studies.given_test(tmp_path, np.random.default_rng(0)))[1]
    assert (summary.training.sum(), summary.gap.sum(), summary.test.sum()) == (96, 24, 40)
    config = studies.table(tmp_path, np.random.default_rng(0), 60, 1)
    lines = (tmp_path / "t.csv").read_text().splitlines(keepends=True)
    config["split"] = {"test": {"file": "test.csv"}}
    (tmp_path / "test.csv").write_text("".join(lines[:-1]))
    with pytest.raises(InputError, match=r"split\.test \(test\.csv\) is a copy or a repeat"):
        dataset_of(tmp_path, config)


def test_named_repeats_are_not_scored_though_their_batches_are(tmp_path):
    rng = np.random.default_rng(0)
    spectra, label, whole, scan = studies.scans(rng, 120, 2, within=0.02)
    day = whole % 12
    is_test = ((scan == 1) & (whole < 30)) | (whole >= 100)
    config = studies.write_rows(
        tmp_path / "t.csv",
        spectra + studies.smooth(rng, 12, 0.03)[day],
        kind=label,
        id=[f"s{number}_{each}" for number, each in zip(whole, scan, strict=True)],
        day=[f"day {each}" for each in day],
        side=np.where(is_test, "test", "train"),
    )
    config["split"] = {"test": {"column": "side", "value": "test"}}
    data = dataset_of(tmp_path, config)[0]
    assert set(whole[data.pixels.place[data.is_test]]) == set(range(100, 120))
    assert (~data.is_test).sum() == (~is_test).sum()


def test_equal_values_are_no_sign_of_repeats(tmp_path):
    spectra, values = quantities.samples(200)
    config = quantities.table(tmp_path / "t.csv", spectra, values.round(), ash=values.round() / 8)
    assert dataset_of(tmp_path, config)[1].repeats == 0


@pytest.mark.parametrize(
    ("name", "within"), [("x{1}/{0}x", 0.03), ("apple{}_scan{}", 0.03), ("d{}/{}", 0.03)]
)
def test_repeated_specimens_stay_together(tmp_path, name, within):
    config = studies.specimens(tmp_path, np.random.default_rng(0), 14, 3, name, within=within)
    data, summary, _ = dataset_of(tmp_path, config)
    names = [file.name for file in data.pixels.provenance.files]
    whole = np.array([int(re.search(r"(?:apple|d|/(?=\d+x))(\d+)", each)[1]) for each in names])
    assert_whole(data, whole[data.pixels.file])
    assert summary.repeats == 42


@pytest.mark.parametrize("dates", [1, 3])
def test_whole_plots_are_held_out_in_every_scene_that_shows_them(tmp_path, dates):
    data, summary, _ = dataset_of(
        tmp_path, studies.plots(tmp_path, np.random.default_rng(0), dates=dates)
    )
    assert_whole(data, data.pixels.row // 24 * 6 + data.pixels.column // 24)
    assert (summary.split_by, summary.interval_unit) == (["region"] * 2, "region")


def test_a_class_of_one_field_or_of_points_is_split_by_blocks(tmp_path):
    rng, labels = np.random.default_rng(0), np.zeros((64, 96), dtype=int)
    labels[:, :30], labels[::3, 33:60:3], labels[:, 64:] = 1, 2, 3
    labels[0, 31] = 1  # a speck
    labels[::16, 64:] = 0
    np.save(tmp_path / "labels.npy", labels)
    save_envi(tmp_path / "cube.hdr", rng.normal(10, 1, (64, 96, 20)), NM, "nm")
    config = {"scene": {"cube": "cube.hdr", "labels": "labels.npy"}}
    assert dataset_of(tmp_path, config)[1].split_by == ["block", "block", "region"]
    with pytest.raises(InputError, match="'1' has too few labelled regions"):
        dataset_of(tmp_path, config | {"split": {"by": "region"}})
