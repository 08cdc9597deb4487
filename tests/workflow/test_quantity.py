"""A quantity, from its table, specimens or scene to a stored model that others can use."""

import csv
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
from click.testing import CliRunner
from scipy.stats import norm

from svmbands import InputError, load_model, predict, read_cube
from svmbands.cli.init import write_config
from svmbands.cli.main import main
from svmbands.selection.metrics import Rmse
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.selection.standard_errors import ErrorClusters
from svmbands.study.load import load_study
from svmbands.tasks.quantity.checks import check_decimal_points
from tests import quantities, studies
from tests.quantities import BASELINE, SIGNAL, samples, table
from tests.workflow.helpers import (
    HOLD_OUT,
    run_rules,
    save_config,
    save_envi,
    summary_of,
    warning_codes,
)

KEPT, BEST = [SIGNAL + 1, BASELINE + 1], 0.1 * 2**0.5


def run(*words):
    done = CliRunner().invoke(main, list(map(str, words)))
    assert done.exit_code == 0, done.output


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder, (spectra, values) = tmp_path_factory.mktemp("fat"), samples(300)
    cells = ["", "NA", values[2] + 5, *values[3:]]
    config = table(folder / "t.csv", spectra, cells)
    return run_rules(folder, draw=True, split={"repeats": 2}, **config)


def test_the_summary_has_the_planted_equation_and_error(output):
    summary = summary_of(output)
    shared = summary["shared"]
    assert (summary["target"], summary["pairs"], shared["kept"]) == ("quantity", [], KEPT)
    rows = [row for row in rows_of(output / "tables/samples.csv") if row["is_test"] == "false"]
    spectra = samples(300)[0][[int(row["row"]) - 2 for row in rows]][:, [SIGNAL, BASELINE]]
    plane = np.linalg.lstsq(
        np.c_[spectra, np.ones(len(rows))], [float(row["reference"]) for row in rows]
    )[0]
    assert shared["equation"]["weights"] == pytest.approx(plane[:2], rel=0.01)
    assert shared["rmse"].keys() == {"pls", "best_full", "linear", "sensor"}
    assert shared["slope"] == pytest.approx(1, abs=0.03) and shared["r2"] > 0.95
    assert shared["outliers"][0]["row"] == 4
    assert "values-missing" in warning_codes(output)
    assert "2 of 20 bands measure Fat" in (output / "report.html").read_text()


def test_the_figures_follow_from_the_listed_samples(output):
    tested = [row for row in rows_of(output / "tables/samples.csv") if row["is_test"] == "true"]
    errors = np.array([float(row["predicted"]) - float(row["reference"]) for row in tested])
    shared = summary_of(output)["shared"]
    assert shared["rmse"]["sensor"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-3)
    assert shared["bias"] == pytest.approx(errors.mean(), abs=1e-3)


def test_predict_gives_intervals_and_flags_strangers(output, tmp_path):
    spectra, truth = samples(600, 1)
    spectra[0, SIGNAL] += 0.3
    studies.write_rows(tmp_path / "new.csv", spectra, name=range(600))
    run("predict", output / "model.h5", tmp_path / "new.csv", "-o", tmp_path / "out")
    (result,) = predict(output / "model.h5", tmp_path / "new.csv")
    assert np.std((result.values - truth)[1:]) == pytest.approx(BEST, rel=0.15)
    assert 0.84 < ((result.low <= truth) & (truth <= result.high)).mean() < 0.97
    assert result.outside[0] and result.outside.mean() < 0.04
    written = [float(row["predicted_value"]) for row in rows_of(tmp_path / "out/new_values.csv")]
    np.testing.assert_allclose(written, result.values, rtol=1e-4)


def test_five_samples_move_it_to_another_instrument(output, tmp_path):
    spectra, truth = samples(305, 2)
    spectra += np.linspace(0.2, 0.14, 20)
    table(tmp_path / "known.csv", spectra[:5], truth[:5])
    run("transfer", output / "model.h5", tmp_path / "known.csv", "--output", tmp_path / "moved.h5")
    result = load_model(tmp_path / "moved.h5").predict(spectra[5:, [SIGNAL, BASELINE]])
    assert np.sqrt(np.mean((result.values - truth[5:]) ** 2)) < 1.5 * BEST
    assert result.outside.mean() < 0.1


@pytest.mark.parametrize("preprocess", [[], ["absorbance", "snv"]])
def test_a_curved_model_is_exported(tmp_path, preprocess):
    spectra, values = samples()
    config = table(tmp_path / "t.csv", spectra, values**2) | {"preprocess": preprocess}
    output = run_rules(tmp_path, bands={"shared": 4}, split=HOLD_OUT, **config)
    shared = summary_of(output)["shared"]
    assert shared["model"] == "curved" and shared["rmse"]["sensor"] < shared["rmse"]["linear"]
    run("export", output / "model.h5", tmp_path / "model.onnx")
    new = samples(50, 1)[0][:, np.array(shared["kept"]) - 1].astype("f4")
    (found,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(
        ["value"], {"channels": new}
    )
    np.testing.assert_allclose(
        found, load_model(output / "model.h5").predict(new).values, atol=0.01
    )


def test_noise_and_filters_enter_as_for_classes(tmp_path):
    config = table(tmp_path / "t.csv", *samples(400))
    filters = {"design": 2, "width": ["10 nm", "60 nm"]}
    output = run_rules(
        tmp_path, sensor={"noise": 0.003}, filters=filters, bands={"shared": 2}, **config
    )
    summary = summary_of(output)
    assert summary["shared"]["built"]["rmse"] == pytest.approx(BEST * 10**0.5, rel=0.1)
    assert summary["filters"]["designed"]["centres"] == pytest.approx([620, 760], abs=8)


def test_scans_of_one_sample_stay_together(tmp_path):
    rng = np.random.default_rng(0)
    spectra, _, whole, _ = studies.scans(rng, 50, 3)
    config = table(tmp_path / "t.csv", spectra, rng.normal(10, 2, 50).round(2)[whole])
    output = run_rules(tmp_path, **config)
    assert summary_of(output)["shared"]["r2"] < 0.1
    assert {"chance-level", "repeats-grouped"} <= warning_codes(output)


def test_a_specimen_gets_one_value(tmp_path):
    config, values = quantities.specimens(tmp_path)
    output = run_rules(tmp_path, bands={"shared": 2}, **config)
    assert summary_of(output)["shared"]["kept"] == KEPT
    (result,) = predict(output / "model.h5", tmp_path / "3.hdr")
    assert [each.value for each in result.objects] == pytest.approx([values[3]], abs=0.5)
    assert np.isnan(result.values[0]).all()


def test_a_quantitys_backdrop_is_not_counted_as_pixels_without_reflectance(tmp_path):
    config, _ = quantities.specimens(tmp_path)
    model = run_rules(tmp_path, "train_shared", bands={"shared": 2}, **config) / "model.h5"
    cube = read_cube(tmp_path / "3.hdr")
    white = np.ones(cube.data.shape, "f4")
    save_envi(tmp_path / "white.hdr", white, cube.wavelengths, "nm")
    assert predict(model, tmp_path / "3.hdr", white=tmp_path / "white.hdr")[0].warnings == []
    white[0, :3] = 0
    save_envi(tmp_path / "white.hdr", white, cube.wavelengths, "nm")
    (warning,) = predict(model, tmp_path / "3.hdr", white=tmp_path / "white.hdr")[0].warnings
    assert warning.message.startswith("3 pixels")
    with pytest.raises(InputError, match="differ in length"):
        load_model(model).predict([[1.0, 2.0], [1.0]])


def test_a_scene_is_mapped_also_where_it_was_not_measured(tmp_path):
    config, values = quantities.scene(tmp_path)
    output = run_rules(tmp_path, draw=True, **config)
    assert summary_of(output)["shared"]["rmse"]["sensor"] == pytest.approx(BEST, rel=0.1)
    run("predict", output / "model.h5", tmp_path / "field.hdr", "-o", tmp_path / "maps")
    mapped = read_cube(tmp_path / "maps/field_values.hdr").data[..., 0]
    assert np.std(mapped[:4] - values[:4]) == pytest.approx(BEST, rel=0.15)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["1.5"] * 3 + ["<0.1"] + ["2.5"] * 36, "row 5.*Fat.*<0.1"),
        (["n.d."] + ["2.5", "3"] * 19 + ["1"], r"row 2.*n\.d\."),
        (["7"] * 40, "Fat.*constant"),
        ([""] * 40, "Fat.*empty"),
        ([*range(39), -9999], "row 41.*code"),
    ],
)
def test_bad_values_are_refused_with_their_place(tmp_path, cells, words):
    with pytest.raises(InputError, match=words):
        load_study(save_config(tmp_path, **table(tmp_path / "t.csv", samples(40)[0], cells)))


def test_init_and_label_both_point_to_value(tmp_path):
    path = tmp_path / "t.csv"
    table(path, *samples(40))
    path.write_text(path.read_text().replace(",", ";").replace(".", ","))
    write_config(tmp_path)
    source = load_study(tmp_path / "config.yaml").job_settings()["sources"][0]
    np.testing.assert_allclose(source.read()[0].values[:, 0], samples(40)[1])
    with pytest.raises(InputError, match="'value: Fat"):
        load_study(save_config(tmp_path, table={"file": "t.csv", "label": "Fat (%)"}))


@pytest.mark.parametrize(("count", "scans"), [(10, 1), (60, 1), (15, 3)])
def test_the_interval_of_the_error_holds_it(count, scans):
    rng, hits = np.random.default_rng(0), []
    units = ErrorClusters(np.repeat(np.arange(count), scans))
    for _ in range(600):
        errors = rng.normal(0, 0.96, count)[units.number] + rng.normal(0, 0.28, count * scans)
        low, high = Rmse(0, 1).scores(0 * errors, errors, errors**2, units).overall.interval
        hits.append(low <= 1 <= high)
    assert 0.92 < np.mean(hits) < 0.995


@pytest.mark.parametrize("value", [38, 51])  # amid the others, and just beyond the largest
def test_an_odd_spectrum_with_an_ordinary_value_is_not_taken_for_a_slip(tmp_path, value):
    rng = np.random.default_rng(0)
    amounts = np.r_[value / 10, rng.uniform(1, 50, 59)]
    spectra = quantities.spectra_of(rng, amounts / 10, noise=0.0001)
    values = np.r_[value, amounts[1:]].round(2)
    data = studies.dataset_of(tmp_path, table(tmp_path / "t.csv", spectra, values))[0]
    check_decimal_points(data)
    assert value in data.pixels.value


def skewed(rng, count):
    """Log-normal amounts, whose laboratory values err by 15 %."""
    amounts = np.exp(rng.normal(0, 1, count))
    spectra = quantities.spectra_of(rng, amounts, noise=0.0001)
    return spectra, (amounts * np.exp(rng.normal(0, 0.15, count))).round(4)


def test_intervals_widen_where_the_errors_grow(tmp_path):
    rng = np.random.default_rng(0)
    config = table(tmp_path / "t.csv", *skewed(rng, 300)) | {"split": HOLD_OUT}
    model = studies.stored_for(tmp_path, config, 2)[2]
    spectra, truth = skewed(rng, 3000)
    result = model.predict(spectra[:, [SIGNAL, BASELINE]])
    thirds = np.argsort(result.values).reshape(3, -1)
    assert ((result.low <= truth) & (truth <= result.high))[thirds].mean(axis=1).min() > 0.8
    widths = (result.high - result.low)[thirds].mean(axis=1)
    assert widths[2] > 2.5 * widths[0]


def test_the_few_high_samples_of_a_small_table_set_the_width_at_the_top():
    rng, shares = np.random.default_rng(0), []
    for _ in range(100):
        predicted = np.exp(rng.normal(0, 1, 60))
        held = SimpleNamespace(y=predicted * rng.normal(1, 0.15, 60), group=np.arange(60))
        intervals = PredictionIntervals.fit([SimpleNamespace(predicted=predicted.copy, held=held)])
        top = predicted.max()
        shares.append(2 * norm.cdf(intervals.half_width(np.array([top])) / (0.15 * top)) - 1)
    assert np.mean(shares) > 0.8


@pytest.mark.parametrize("factors", [[100], [10], [1000, 100]])
def test_a_lost_decimal_point_is_refused_by_its_row(tmp_path, factors):
    spectra, values = samples(80)
    values[8 : 8 + len(factors)] *= factors
    with pytest.raises(InputError, match=r"decimal point.*row 10 of t\.csv"):
        studies.dataset_of(tmp_path, table(tmp_path / "t.csv", spectra, values))


def test_a_sample_that_is_truly_rich_is_kept(tmp_path):
    spectra, values = skewed(np.random.default_rng(0), 80)
    spectra[8, SIGNAL] += 0.01 * 99 * values[8]
    values[8] *= 100
    data = studies.dataset_of(tmp_path, table(tmp_path / "t.csv", spectra, values))[0]
    assert data.pixels.value.max() == pytest.approx(values[8])
