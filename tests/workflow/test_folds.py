"""Folds test every sample once, on choices that owe nothing to it."""

import weakref

import numpy as np
import pytest

from svmbands import InputError
from svmbands.analysis import pairs
from svmbands.analysis.other_splits import fold_outcomes
from svmbands.analysis.splitting.folds import dealt
from svmbands.report.answer.console import closing_lines
from svmbands.storage.work import encode
from svmbands.study.load import load_study
from tests import quantities, studies
from tests.studies import NM, dataset_of
from tests.workflow.helpers import (
    pixels_of,
    run_rules,
    save_config,
    save_envi,
    save_scene,
    save_table,
    summary_of,
)
from tests.workflow.test_quantity import rows_of


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    table = save_table(folder / "t.tsv", ("a", "b", "c"))
    filters = {"given": {"mine": [{"band": 1}, {"band": 2}]}}
    return run_rules(folder, table=table, bands={"shared": 2}, filters=filters)


def test_every_figure_is_pooled_over_all_samples(classes):
    summary, pixels = summary_of(classes), pixels_of(classes)
    assert summary["split"]["folds"] == 5
    assert {(each["training"], each["test"]) for each in summary["classes"].values()} == {(60, 60)}
    assert set(pixels["fold"]) == {1, 2, 3, 4, 5} and not pixels["is_test"].any()
    assert np.sum(summary["shared"]["confusion"]["sensor"]) == 180
    assert np.sum(summary["filters"]["given"]["mine"]["confusion"]) == 180
    assert [np.sum(pair["confusion"]["reduced"]) for pair in summary["pairs"]] == [120] * 3
    assert summary["shared"]["models"]["sensor"]["training_pixels"] == 180
    assert summary["shared"]["stability"]["resamples"] == 5
    assert "fitted on all samples" in (classes / "report.html").read_text()


def test_a_pair_frees_each_folds_models_before_it_trains_the_next(tmp_path, monkeypatch):
    data, _, study = dataset_of(tmp_path, {"table": save_table(tmp_path / "t.tsv", ("a", "b"))})
    train, earlier, n_still_held = pairs.train, [], []

    def watched_train(problem, lineup):
        n_still_held.append(sum(reference() is not None for reference in earlier))
        trained = train(problem, lineup)
        earlier.append(weakref.ref(trained))
        return trained

    monkeypatch.setattr(pairs, "train", watched_train)
    pairs.assess_pairs(data, [(0, 1)], None, study.training, in_brief=True)
    assert n_still_held == [0] * (data.n_folds + 1)


def test_the_printed_config_asks_for_the_same_folds(classes):
    config = summary_of(classes)["config"]
    assert load_study(save_config(classes.parent, **config)).may_have_folds


def test_a_quantitys_figures_follow_from_the_listed_folds(tmp_path):
    config = quantities.table(tmp_path / "t.csv", *quantities.samples(60))
    output = run_rules(tmp_path, **config, bands={"shared": 2}, split={"folds": 4})
    rows, summary = rows_of(output / "tables/samples.csv"), summary_of(output)
    assert [row["fold"] for row in rows] == [fold for fold in "1234" for _ in range(15)]
    assert {row["is_test"] for row in rows} == {"false"}
    errors = [float(row["predicted"]) - float(row["reference"]) for row in rows]
    assert summary["shared"]["rmse"]["sensor"] == pytest.approx(
        np.linalg.norm(errors) / 60**0.5, 1e-3
    )
    assert summary["quantity"]["training"] == summary["quantity"]["test"] == 60


def test_nothing_in_a_fold_is_learned_from_what_it_tests(tmp_path):
    def first_fold():
        data, _, study = dataset_of(tmp_path, {"scene": scene, "standardize": "band"})
        (outcome,) = fold_outcomes(data, 1, study.training, None)
        is_right = outcome.predicted["sensor"] == outcome.truth
        return encode([outcome.chosen, data.of_fold(1).preprocessing]), is_right, outcome.places

    scene, cube, _ = save_scene(tmp_path, 2)
    before, was_right, places = first_fold()
    _, rows, columns, _ = places[::2].T
    cube[rows, columns] = np.random.default_rng(0).uniform(0, 900, (len(rows), 8))
    save_envi(tmp_path / "cube.hdr", cube, 400 + 50 * np.arange(8), "nm")
    after, is_right, _ = first_fold()
    assert after == before
    assert np.array_equal(is_right[1::2], was_right[1::2])
    assert is_right[::2].mean() < 0.7 < 0.99 < was_right.mean()


@pytest.mark.parametrize("by_mean", [False, True])
def test_folds_that_judge_specimens_otherwise_are_counted_as_the_stored_model(
    tmp_path, monkeypatch, by_mean
):
    choices = iter([by_mean, True, False, True, False, True])
    monkeypatch.setattr(
        "svmbands.tasks.specimens.whole_specimens._mean_beats_vote", lambda *_: next(choices)
    )
    config = studies.specimens(tmp_path, np.random.default_rng(0), 20, 1, effect=0.3)
    data, _, study = dataset_of(tmp_path, config)
    sensor = studies.shared_result(data, study, 3).evaluations["sensor"]
    assert sensor.scores.details["confusion"].sum() == (20 if by_mean else len(data.fold))
    assert sensor.by_specimen.details["confusion"].trace() == 20


@pytest.mark.parametrize("seed", range(20))
def test_no_fold_is_empty_and_no_group_is_cut_however_unequal_the_groups(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(6, 14)
    group = np.repeat(np.arange(count), 2 + rng.lognormal(2, 1.5, count).astype(int))
    label = group % rng.integers(1, 4)
    fold = dealt(label, group, 5, seed)
    assert set(fold) == set(range(5))
    assert len(set(zip(group, fold, strict=True))) == count
    assert min(len(set(fold[label == each])) for each in set(label)) > 1


@pytest.mark.parametrize(
    ("rows", "split", "folds"),
    [
        (999, {}, 5),
        (1000, {}, 0),
        (1000, {"folds": 3}, 3),
        (60, {"folds": "None"}, 0),
        (60, {"test_fraction": 0.3}, 0),
        (60, {"repeats": 1}, 0),
        (60, {"by": "pixel"}, 5),
    ],
)
def test_auto_means_five_folds_for_a_small_study_that_states_no_split(tmp_path, rows, split, folds):
    config = quantities.table(tmp_path / "t.csv", *quantities.samples(rows)) | {"split": split}
    data = dataset_of(tmp_path, config)[0]
    assert (data.n_folds, data.is_test.any()) == (folds, not folds)


@pytest.mark.parametrize(
    ("split", "words"),
    [
        ({"folds": 1}, "from 2 to 200"),
        ({"folds": 2.5}, "from 2 to 200"),
        ({"folds": 3, "test": {"column": "sample", "value": "s0-0"}}, "split.test asks"),
        ({"folds": 3, "repeats": 4}, "split.repeats asks"),
        ({"folds": 21}, "independent groups, of which there are 20"),
    ],
)
def test_folds_that_cannot_be_are_refused_with_the_key(tmp_path, split, words):
    with pytest.raises(InputError, match=rf"split\.folds.*{words}"):
        dataset_of(tmp_path, {"table": save_table(tmp_path / "t.tsv"), "split": split})


def test_a_gas_keeps_its_hold_out(tmp_path):
    assert not load_study(save_config(tmp_path, simulate={})).may_have_folds
    with pytest.raises(InputError, match=r"split\.folds.*gas"):
        load_study(save_config(tmp_path, simulate={}, split={"folds": 5}))


def test_a_class_of_one_group_is_refused_as_without_folds(tmp_path):
    spectra, label = quantities.samples(40)[0], np.arange(40) < 8
    config = studies.write_rows(tmp_path / "t.csv", spectra, kind=label, lot=np.arange(40) // 8)
    config["table"]["group"] = "lot"
    with pytest.raises(InputError, match="'True' cannot be split by group"):
        dataset_of(tmp_path, config)


def test_a_class_of_one_field_is_tested_within_it_and_the_answer_says_so(tmp_path):
    labels = np.zeros((60, 40), dtype=int)
    labels[:, :24], labels[::10, :24], labels[2:14, 30:34] = 1, 0, 2
    np.save(tmp_path / "labels.npy", labels)
    cube = np.random.default_rng(0).normal(10, 1, (60, 40, 20)) + 4 * labels[..., None] * (
        NM == 600
    )
    save_envi(tmp_path / "cube.hdr", cube, NM, "nm")
    scene = {"cube": "cube.hdr", "labels": "labels.npy", "names": {1: "soil", 2: "oats"}}
    output = run_rules(tmp_path, scene=scene, pairs="none", bands={"shared": 1})
    assert summary_of(output)["classes"]["oats"]["test"] == 48
    assert "For oats, the test pixels lie in the same fields" in closing_lines(output)


def test_a_small_test_leaves_the_loss_undecided_and_pairs_near_chance_make_one_warning(tmp_path):
    rng, label = np.random.default_rng(0), np.arange(60) % 4
    spectra = rng.normal(5, 1, (60, 20)) + 6 * np.outer(label == 0, NM == 600)
    config = studies.write_rows(tmp_path / "t.csv", spectra, kind=label)
    output = run_rules(tmp_path, **config, bands={"shared": 1})
    (warning,) = summary_of(output)["warnings"]
    assert warning["code"] == "chance-level" and "3 of 6 pair" in warning["message"]
    assert closing_lines(output).splitlines()[2].startswith("  ??")
