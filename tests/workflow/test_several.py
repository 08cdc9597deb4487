"""Several properties on one set of bands, from their table or specimens to a stored model."""

import csv

import numpy as np
import onnxruntime
import pytest
from click.testing import CliRunner

from svmbands import InputError, load_model, load_run, predict, read_cube
from svmbands.cli.main import main
from svmbands.report.answer.console import closing_lines
from svmbands.study.load import load_study
from tests import studies
from tests.quantities import BASELINE, BEST_ERRORS, SIGNALS, three_properties
from tests.studies import NM, dataset_of, write_rows
from tests.workflow.helpers import run_rules, save_config, save_envi, summary_of, warning_codes

NAMES = ["Fat", "water", "salt"]
HEADINGS = ["Fat (%)", "water [g/kg]", "salt"]
KEPT = sorted(band + 1 for band in (*SIGNALS, BASELINE))


def run(*words):
    done = CliRunner().invoke(main, list(map(str, words)))
    assert done.exit_code == 0, done.output
    return done.output


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def table(path, spectra, values, **keys):
    columns = dict(zip(HEADINGS, np.where(np.isnan(values), "", values).T, strict=True))
    write_rows(path, spectra, sample=[f"S{n:03}" for n in range(len(values))], **columns)
    return {"table": {"file": path.name, "value": ["fat", "water", "salt"], "id": "sample", **keys}}


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    """A third lack their salt, and sample 7 is spoilt."""
    folder, (spectra, values) = tmp_path_factory.mktemp("three"), three_properties(210)
    values[::3, 2], values[7, 0] = np.nan, -9999
    config = table(folder / "t.csv", spectra, values, drop=["s007"])
    return run_rules(folder, draw=True, bands={"tolerance": 0.02}, **config)


def test_the_fewest_bands_that_serve_all_are_kept(output):
    summary = summary_of(output)
    assert summary["shared"]["kept"] == KEPT and list(summary["quantities"]) == NAMES
    assert "quantity" not in summary and "rmse" not in summary["shared"]
    for of_property, best in zip(summary["quantities"].values(), BEST_ERRORS, strict=True):
        assert of_property["rmse"]["sensor"] == pytest.approx(best, rel=0.2)
        assert 0.85 < of_property["coverage"] < 0.96 and of_property["beats_guessing"]
    assert [of_property["test"] for of_property in summary["quantities"].values()] == [
        209,
        209,
        139,
    ]
    assert "values-missing" in warning_codes(output)
    assert load_run(output).pixels.value.shape == (209, 3)


def test_each_property_has_the_figures_of_its_listed_samples(output):
    rows, summary = rows_of(output / "tables/samples.csv"), summary_of(output)
    for name, of_property in summary["quantities"].items():
        pairs = [(row["predicted"], row["reference"]) for row in rows if row["quantity"] == name]
        predicted, reference = np.array(pairs, dtype=float).T
        errors, quartiles = predicted - reference, np.quantile(reference, [0.25, 0.75])
        rmse = np.sqrt(np.mean(errors**2))
        expected = rmse, errors.mean(), errors.std(ddof=1), np.ptp(quartiles) / rmse
        assert (
            of_property["rmse"]["sensor"],
            of_property["bias"],
            of_property["sep"],
            of_property["rpiq"],
        ) == pytest.approx(expected)
        assert of_property["slope"] == pytest.approx(np.polyfit(reference, predicted, 1)[0])


def test_the_answer_is_a_table_and_names_what_was_dropped(output):
    page, lines = (output / "report.html").read_text(), closing_lines(output).splitlines()
    assert lines[0].startswith("4 of 20 bands measure Fat, water and salt")
    assert [line.split()[1] for line in lines[1:4]] == ["Fat:", "water:", "salt:"]
    assert "water (g/kg)" in page and "left out: S007." in page
    assert page.count("The linear model, with an RMSEP") == 3
    assert summary_of(output)["samples"]["dropped"] == ["S007"]


def test_predict_load_model_and_export_agree(output, tmp_path):
    spectra, truth = three_properties(300, 1)
    table(tmp_path / "new.csv", spectra, truth)
    printed = run("predict", output / "model.h5", tmp_path / "new.csv", "-o", tmp_path / "out")
    (result,) = predict(output / "model.h5", tmp_path / "new.csv")
    channels = spectra[:, np.array(KEPT) - 1].astype("f4")
    loaded = load_model(output / "model.h5").predict(channels)
    run("export", output / "model.h5", tmp_path / "m.onnx")
    exported, _ = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(
        None, {"channels": channels}
    )
    rows = rows_of(tmp_path / "out/new_values.csv")

    assert result.values is None and result.outside.mean() < 0.1
    for column, (name, of_property) in enumerate(result.quantities.items()):
        best = BEST_ERRORS[column]
        assert (
            of_property.validation.rmse == pytest.approx(best, rel=0.2)
            and f"{name}: Against" in printed
        )
        assert (
            np.mean((of_property.low <= truth[:, column]) & (truth[:, column] <= of_property.high))
            > 0.82
        )
        written = [float(row[f"predicted_{name}"]) for row in rows]
        for other in (loaded.quantities[name].values, exported[:, column], written):
            np.testing.assert_allclose(other, of_property.values, atol=best / 100)


def test_another_instrument_is_flagged_and_then_transferred(output, tmp_path):
    spectra, truth = three_properties(60, 2)
    spectra[:, SIGNALS] += [0.1, -0.1, 0.1]
    table(tmp_path / "known.csv", spectra[:10], truth[:10])
    table(tmp_path / "new.csv", spectra[10:], truth[10:])
    run("transfer", output / "model.h5", tmp_path / "known.csv", "-o", tmp_path / "moved.h5")
    (after,) = predict(tmp_path / "moved.h5", tmp_path / "new.csv")
    (before,) = predict(output / "model.h5", tmp_path / "new.csv")
    for of_property, best in zip(after.quantities.values(), BEST_ERRORS, strict=True):
        assert of_property.validation.rmse < 2 * best
    assert before.quantities["Fat"].validation.rmse > 10 * BEST_ERRORS[0]
    assert before.outside.all() and after.outside.mean() < 0.2

    write_rows(tmp_path / "lacking.csv", spectra[:10], fat=truth[:10, 0], water=truth[:10, 1])
    arguments = ["transfer", output / "model.h5", tmp_path / "lacking.csv", "-o", tmp_path / "x.h5"]
    assert "no column 'salt'" in CliRunner().invoke(main, list(map(str, arguments))).output


@pytest.mark.slow
def test_filters_and_errors_serve_all_and_a_fold_may_lack_a_property(tmp_path):
    spectra, values = three_properties(120)
    config = table(tmp_path / "t.csv", spectra, values)
    config |= {"split": {"folds": 3}, "sensor": {"noise": 0.002}, "bands": {"shared": 4}}
    values[dataset_of(tmp_path, config)[0].fold == 1, 2] = np.nan
    table(tmp_path / "t.csv", spectra, values)
    filters = {"design": 4, "width": ["10 nm", "40 nm"], "tolerance": "1 nm"}
    summary = summary_of(run_rules(tmp_path, filters=filters, **config))
    assert summary["filters"]["designed"]["centres"] == pytest.approx(NM[np.array(KEPT) - 1], abs=8)
    for of_property, best in zip(summary["quantities"].values(), BEST_ERRORS, strict=True):
        assert (
            1.5 * best
            < of_property["filters"]["designed"]["built"]["after_transfer"]["rmse"]
            < 5 * best
        )
    assert summary["quantities"]["salt"]["test"] == 80


def test_a_specimen_gets_a_value_of_each(tmp_path):
    rng, (spectra, values), lines = np.random.default_rng(0), three_properties(30), ["path,a,b"]
    for number, spectrum in enumerate(spectra):
        save_envi(tmp_path / f"{number}.hdr", studies.fruit(rng, spectrum)[0], NM, "nm")
        lines.append(f"{number}.hdr,{values[number, 0]},{values[number, 1] if number else ''}")
    (tmp_path / "fruit.csv").write_text("\n".join(lines))
    sheet = {"file": "fruit.csv", "cube": "path", "value": ["a", "b"]}
    keys = {"bands": {"shared": 3}, "split": {"repeats": 2}}
    output = run_rules(tmp_path, specimens={"sheet": sheet}, **keys)
    (result,) = predict(output / "model.h5", tmp_path / "3.hdr", output=tmp_path / "maps")
    (found,), (row,) = result.objects, rows_of(tmp_path / "maps/3_objects.csv")
    assert found.quantities["a"][0] == pytest.approx(values[3, 0], abs=0.5)
    assert float(row["value_b"]) == pytest.approx(values[3, 1], abs=50)
    assert read_cube(tmp_path / "maps/3_values.hdr").data.shape[2] == 2
    assert summary_of(output)["quantities"]["b"]["repeats"]["count"] == 2


def test_a_list_of_one_gives_the_same_as_that_one(tmp_path):
    config = table(tmp_path / "t.csv", *three_properties(60))
    keys = {"bands": {"shared": 2}, "split": {"folds": "none"}}
    alone, listed = (
        summary_of(run_rules(tmp_path, table=config["table"] | {"value": value}, **keys))
        for value in ("fat", ["fat"])
    )
    assert listed["shared"] == alone["shared"] and "quantities" not in alone
    assert listed["quantities"]["Fat"]["rmse"] == alone["shared"]["rmse"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"value": ["fat", "salt", "FAT"]}, "'fat' only once"),
        ({"value": ["fat", "Fat (%)"]}, r"'Fat \(%\)' twice"),
        ({"value": ["fat", "sugar"]}, "sugar"),
        ({"value": [f"p{n}" for n in range(21)]}, "at most 20"),
        ({"drop": ["S001", "S999"]}, "table.drop.*'S999'"),
        ({"drop": ["S001"], "id": None}, "'id'"),
        ({"id": "name"}, "name"),
    ],
)
def test_bad_names_are_refused(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        load_study(
            save_config(tmp_path, **table(tmp_path / "t.csv", *three_properties(40), **keys))
        )


@pytest.mark.parametrize(
    ("salt", "words"),
    [([1.5] * 40, "'salt' is constant"), ([*range(6), *[np.nan] * 34], "too few.*'salt': 6")],
)
def test_a_property_without_enough_values_is_refused_by_name(tmp_path, salt, words):
    spectra, values = three_properties(40)
    values[:, 2] = salt
    with pytest.raises(InputError, match=words):
        dataset_of(tmp_path, table(tmp_path / "t.csv", spectra, values))


def test_the_methods_do_not_credit_cross_validation_with_a_count_that_was_given(tmp_path):
    config = table(tmp_path / "t.csv", *three_properties(60))
    config |= {"bands": {"keep": 4}, "split": {"folds": "none"}}
    page = (run_rules(tmp_path, **config, filters={"design": 3}) / "report.html").read_text()
    assert "4 were kept." in page
    assert "3 Gaussian filters were fitted" in page
