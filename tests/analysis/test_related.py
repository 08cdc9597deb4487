"""Nothing related lies on both sides of a split, or of a fold."""

import re

import numpy as np
import pytest

from svmbands import InputError
from svmbands.analysis.splitting.related import Related
from tests import studies
from tests.studies import NM, dataset_of
from tests.workflow.helpers import save_envi


def assert_whole(data, whole):
    for each in np.unique(whole):
        own = whole == each
        assert len(set(data.is_test[own])) == len(set(data.group[own])) == 1
        assert len(set(data.units.number[own])) == 1


def planted(wholes, repeats):
    return studies.scans(np.random.default_rng(0), wholes, repeats)[2]


@pytest.mark.parametrize(
    ("wholes", "repeats", "name", "within"),
    [
        (60, 3, None, 0.003),
        (12, 12, None, 0.006),
        (60, 3, "s{:02d}_{}", 0.03),
        (60, 3, "scan{1}-Apple {0}", 0.03),
        (6, 20, "2024-03-{:02d}", 0.06),
    ],
)
def test_a_tables_repeats_are_found_from_spectra_or_names(tmp_path, wholes, repeats, name, within):
    config = studies.table(tmp_path, np.random.default_rng(0), wholes, repeats, name, within=within)
    data, summary, _ = dataset_of(tmp_path, config)
    assert_whole(data, planted(wholes, repeats))
    assert (summary.repeats, summary.split_by) == (wholes * repeats, ["group"] * 2)
    assert len(set(data.group)) > 0.8 * wholes


def test_noisy_repeats_are_found_from_their_order(tmp_path):
    config = studies.table(tmp_path, np.random.default_rng(0), 60, 3, in_order=True, within=0.03)
    assert_whole(dataset_of(tmp_path, config)[0], np.arange(180) // 3)


def test_repeats_are_found_in_a_table_too_long_to_cluster():
    spectra, label, whole, _ = studies.scans(np.random.default_rng(0), 800, 2, within=0.001)
    related = Related(spectra, label, np.arange(1600))
    related.by_nearness()
    assert np.mean([len(set(related.group[whole == each])) == 1 for each in range(800)]) > 0.99


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("tightness", [1, 1000])
def test_tight_classes_drift_and_idle_names_are_no_repeats(tmp_path, seed, tightness):
    rng, label = np.random.default_rng(seed), np.arange(90) // 30
    drift = np.linspace(0, 0.02, 90)[:, None]
    own = studies.smooth(rng, 90, 0.02) + drift + rng.normal(0, 0.002, (90, 20))
    spectra = (
        0.5 + studies.smooth(rng, 3, 0.1)[label] + own / np.where(label, 1, tightness)[:, None]
    )
    ids = [f"{'abc'[each]}_{row}" for row, each in enumerate(label)]
    config = studies.write_rows(
        tmp_path / "t.csv", spectra, kind=label, id=ids, box=rng.integers(15, size=90)
    )
    summary = dataset_of(tmp_path, config)[1]
    assert (summary.repeats, summary.split_by, summary.provenance.notices) == (0, ["pixel"] * 3, [])


def test_rows_that_are_related_to_a_given_test_set_are_not_trained_on(tmp_path):
    data, summary, _ = dataset_of(tmp_path, studies.given_test(tmp_path, np.random.default_rng(0)))
    assert (summary.test.sum(), summary.gap.sum(), summary.training.sum()) == (24, 24, 72)
    config = studies.table(tmp_path, np.random.default_rng(0), 60, 1)
    lines = (tmp_path / "t.csv").read_text().splitlines(keepends=True)
    config["split"] = {"test": {"file": "test.csv"}}
    (tmp_path / "test.csv").write_text("".join(lines[:3]))
    data = dataset_of(tmp_path, config)[0]
    assert len(np.unique(data.pixels.spectra, axis=0)) == len(data.is_test) == 60
    (tmp_path / "test.csv").write_text("".join(lines[:-1]))
    with pytest.raises(InputError, match=r"unrelated to split\.test \(test\.csv\)"):
        dataset_of(tmp_path, config)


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
