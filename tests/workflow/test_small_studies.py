"""Small tables: a fair baseline, repeated and given splits, labels apart, and `predict`."""

import csv

import numpy as np
import pytest
from scipy.stats import binomtest

from svmbands import InputError, predict
from svmbands.io.label_file import labels_beside
from svmbands.io.table import read_layout
from svmbands.storage.work import load
from svmbands.study.load import load_study
from tests.laboratory import collinear, save_rows
from tests.workflow.helpers import pixels_of, run_rules, save_config, summary_of
from tests.workflow.test_commands import invoke

NAMES = np.array(["olive", "rape", "=corn"])
TABLE = {"file": "oils.csv", "label": "oil", "group": "sample"}


def save_oils(path, n_samples=30, first=0, **more):
    X, y, samples = collinear(n_samples, seed=first, repeats=2)
    X[1] = -9999
    save_rows(path, X, sample=[f"s{first + each}" for each in samples], oil=NAMES[y], **more)
    return y


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oils")
    save_oils(folder / "oils.csv")
    config = {"bands": {"shared": 4}, "split": {"repeats": 3}, "pairs": "none"}
    return run_rules(folder, table=TABLE | {"no_data": -9999}, **config)


def test_the_loss_is_stated_against_the_whitened_model(output):
    shared = summary_of(output)["shared"]
    best = shared["best_full"]
    assert best["model"] in ("lda", "pls_da")
    assert best["accuracy"] == shared["accuracy"][best["model"]] == 1
    assert best["loss"] == pytest.approx(1 - shared["accuracy"]["sensor"])
    assert shared["model"] == "lda"
    flawless = binomtest(shared["test_specimens"], shared["test_specimens"])
    assert best["interval"] == pytest.approx(list(flawless.proportion_ci()))
    assert shared["specimen_accuracy"]["sensor"] == 1
    assert "against 100.0" in (output / "report.html").read_text()


def test_repeats_begin_with_the_studys_own_split(output):
    summary = summary_of(output)
    repeats = summary["repeats"]
    assert repeats["count"] == len(repeats["kept"]) == len(repeats["accuracy"]["best_full"]) == 3
    assert repeats["kept"][0] == summary["shared"]["kept"]
    assert repeats["accuracy"]["sensor"][0] == summary["shared"]["accuracy"]["sensor"]
    assert sum(repeats["by_band"]) == pytest.approx(4)
    assert summary["pairs"] == []
    assert not list(output.glob("figures/weights*"))


def test_predict_writes_each_rows_class_beside_its_identifiers(output, tmp_path):
    y = save_oils(tmp_path / "new.csv", 9, first=50)
    (result,) = predict(output / "model.h5", tmp_path / "new.csv", output=tmp_path)
    with (tmp_path / "new_classes.csv").open() as file:
        rows = list(csv.DictReader(file))
    wanted = np.where(np.arange(18) == 1, "no data", NAMES[y])
    assert np.array(result.names)[result.classes].tolist() == wanted.tolist()
    assert result.scores["olive"].shape == (18,)
    assert [row["predicted_class"] for row in rows[:5]] == ["olive", "", "rape", "rape", "'=corn"]
    assert [row["sample"] for row in rows[:3]] == ["s50", "s50", "s51"]
    assert float(rows[0]["score_olive"]) > float(rows[0]["score_rape"])
    arguments = "predict", output / "model.h5", tmp_path / "new.csv", "-o", tmp_path
    assert "no data 1" in invoke(*arguments)
    (tmp_path / "new_classes.csv").write_text("mine")
    assert "will not be overwritten" in invoke(*arguments, status=1)


def test_a_table_of_the_kept_bands_alone_will_do_and_another_unit_is_refused(output, tmp_path):
    X, y, _ = collinear(3, seed=7)
    kept = np.array(summary_of(output)["shared"]["kept"])[::-1] - 1
    for factor in (100, 1):
        header = ",".join(f"{(1000 + 5 * band) / 1000} um" for band in kept)
        np.savetxt(
            tmp_path / "few.csv", factor * X[:, kept], "%.8f", ",", header=header, comments=""
        )
        if factor == 100:
            with pytest.raises(InputError, match="unlike the training data"):
                predict(output / "model.h5", tmp_path / "few.csv")
    (result,) = predict(output / "model.h5", tmp_path / "few.csv")
    assert np.array(result.names)[result.classes].tolist() == NAMES[y].tolist()


def test_a_published_split_is_kept_though_it_lacks_classes(tmp_path):
    is_test = np.isin(np.arange(60) // 2, [3, 6, 9])
    save_oils(tmp_path / "oils.csv", set=np.where(is_test, "test", "train"))
    split, bands = {"test": {"column": "set", "value": "test"}}, {"shared": 4, "keep": 4}
    output = run_rules(tmp_path, table=TABLE | {"no_data": -9999}, split=split, bands=bands)
    pixels, summary = pixels_of(output), summary_of(output)
    assert (pixels["row"][pixels["is_test"]] - 2).tolist() == np.flatnonzero(is_test).tolist()
    assert summary["shared"]["recall"]["sensor"] == [None, 1, None]
    assert [pair["classes"] for pair in summary["pairs"]] == [["=corn", "olive"], ["olive", "rape"]]
    assert [each["code"] for each in summary["warnings"]] == ["class-untested"]


def test_a_later_table_is_the_test_set_unless_it_shares_a_sample(tmp_path):
    save_oils(tmp_path / "oils.csv")
    save_oils(tmp_path / "later.csv", 2, first=30)
    config = {"table": TABLE, "split": {"test": {"file": "later.csv"}}}
    pixels = pixels_of(run_rules(tmp_path, "split", **config))
    assert pixels["is_test"].tolist() == (pixels["source"] == "later.csv").tolist()
    assert pixels["is_test"].sum() == 3  # of four rows, one is all -9999
    save_oils(tmp_path / "later.csv", 2, first=29)
    with pytest.raises(InputError, match=r"'s29' would be both trained and tested on"):
        load_study(save_config(tmp_path, **config))


def paired(folder, labels, **columns):
    save_rows(folder / "spectra.csv", np.ones((4, 3)), **columns)
    (folder / "labels.csv").write_text(labels)
    sheet = labels_beside(read_layout(folder / "spectra.csv").others, folder / "labels.csv", "kind")
    return "".join(sheet.column("label", "kind"))


@pytest.mark.parametrize(
    ("labels", "columns"),
    [
        ("kind\na\na\nb\nc\n", {}),
        ("My labels\n\nKind\r\na\r\na\r\n\r\nb\r\nc", {"id": "wxyz"}),
        ("id;kind\nz;c\ny;b\nx;a\nw;a\nv;d\n", {"id": "wxyz"}),
        ("kind\tname\nc\tz\nb\ty\na\tx\n", {"sample": "xxyz", "scan": "1211"}),
        (
            "name,kind\nS4,c\nS3,b\nS2,a\nS1,a\n",
            {"id": ["s01.spc", "s02.spc", "s03.spc", "s04.spc"]},
        ),
        ("no,name,kind\n1,z,c\n2,y,b\n3,x,a\n4,w,a\n", {"no": "1234", "id": "wxyz"}),
        ("day,name,kind\nm,z,c\nm,y,b\nt,x,a\nt,w,a\n", {"day": "ffss", "id": "wxyz"}),
        ("sample,kind\nx,a\nx,a\ny,b\nz,c\n", {"sample": "xxyz"}),
    ],
)
def test_labels_are_paired_by_identifiers_or_else_in_order(tmp_path, labels, columns):
    assert paired(tmp_path, labels, **columns) == "aabc"


@pytest.mark.parametrize(
    ("labels", "columns", "words"),
    [
        ("kind\na\na\nb\n", {}, "has 3 labels, but .* has 4 spectra"),
        ("id,kind\nz,c\ny,b\nx,a\nv,a\n", {"id": "wxyz"}, r"no row whose 'id' is 'w' \(row 2\)"),
        ("name,kind\nz,c\ny,b\nx,a\nv,a\n", {"id": "wxyz"}, r"no row whose 'name' is 'w'"),
        ("id,kind\nz,c\ny,b\nx,a\nx,a\n", {"id": "xxyz"}, "several rows with the same 'id'"),
        ("a\na\nb\nc\n", {}, "no column 'kind'"),
    ],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, labels, columns, words):
    with pytest.raises(InputError, match=words):
        paired(tmp_path, labels, **columns)


def test_doubtful_pairing_is_refused_and_spellings_are_one_class(tmp_path):
    X, y, _ = collinear(12)
    save_rows(tmp_path / "spectra.csv", X, file=[f"scan {n}" for n in range(12)])
    rows = (f"jar {n},{['olive', 'Olive', 'rape'][label]}" for n, label in enumerate(y))
    (tmp_path / "labels.csv").write_text("\n".join(["jar,oil", *rows]))
    table = {"file": "spectra.csv", "labels": "labels.csv", "label": "oil"}
    with pytest.raises(InputError, match="share no identifiers"):
        run_rules(tmp_path, "split", table=table)
    save_rows(tmp_path / "spectra.csv", X)
    data = load(run_rules(tmp_path, "split", table=table) / "work/overview.h5")
    assert data.provenance.found == {"olive": 8, "rape": 4}
    assert data.provenance.notices[0].code == "similar-names"
