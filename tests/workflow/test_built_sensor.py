"""The stated figures hold for a built sensor, and what is not known is called so."""

import csv

import numpy as np
import onnxruntime
import pytest
from click.testing import CliRunner
from scipy.special import ndtr

from svmbands import InputError, load_model, predict
from svmbands.cli.main import main
from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.sensor_errors import SensorErrors
from svmbands.report.answer.console import closing_lines
from svmbands.selection.simulated_sensor import SimulatedSensor
from svmbands.selection.training_set import TrainingSet
from svmbands.study.load import load_study
from tests import studies
from tests.studies import NM, bump, stored_for, write_rows
from tests.workflow.helpers import HOLD_OUT, ROOT, run_rules, save_config, save_envi, summary_of


def fruit(count, seed):
    """Three classes that differ in shape alone."""
    rng, label = np.random.default_rng(seed), np.arange(count) % 3
    marks = np.array([0 * NM, bump(620, 20), bump(760, 20)])[label]
    spectra = 0.45 + studies.smooth(rng, count, 0.008) - 0.06 * marks
    return spectra * rng.normal(1, 0.02, (count, 1)) + rng.normal(0, 0.002, spectra.shape), label


def two_clues(count, seed):
    """Band 3 is flawless, but faint. Band 12 is strong, but varies."""
    rng, label = np.random.default_rng(seed), np.arange(count) % 2
    spectra = 1 + rng.normal(0, 1e-4, (count, 20))
    spectra[:, 2] += 0.002 * label
    spectra[:, 11] += 0.1 * label + rng.normal(0, 0.025, count)
    return spectra, label


def stored(folder, make, count, rows=600, **config):
    spectra, label = make(rows, 0)
    return stored_for(folder, write_rows(folder / "t.csv", spectra, kind=label) | config, count)


@pytest.mark.parametrize("sensor", [{"snr": 100}, {"noise": 0.01}, {"gain_error": 0.01}])
def test_stated_errors_move_the_choice_and_give_the_closed_form(tmp_path, sensor):
    assert stored(tmp_path, two_clues, 1)[1].kept.tolist() == [2]
    shared = stored(tmp_path, two_clues, 1, 3000, sensor=sensor | {"unknown_rate": 0})[1]
    assert shared.kept.tolist() == [11]
    assert shared.built.as_delivered.scores.overall.value == pytest.approx(
        ndtr(0.05 / np.hypot(0.025, 0.0105)), abs=0.015
    )
    assert shared.built.costliest == f"sensor.{next(iter(sensor))}"


def test_errors_follow_each_band_where_only_some_hold_logarithms():
    light, count = np.array([1000.0, 1000.0]), 20_000
    sensor = SimulatedSensor(
        SensorErrors(snr=100),
        Bands(2),
        np.arange(2),
        0 * light,
        light,
        logarithmic=np.array([True, False]),
    )
    both, rows = Filters.of_bands(np.arange(2)), np.arange(count)
    assert sensor.noise(both) == pytest.approx([0.01, 10])
    assert sensor.with_errors(SensorErrors(noise=5)).noise(both) == pytest.approx([0.005, 5])
    pixels = TrainingSet(np.ones((count, 2)), rows, rows, rows, rows)
    read = sensor.with_errors(SensorErrors(gain=0.1)).readings(pixels, both)
    assert read.X.std(axis=0) == pytest.approx([0, 0.1], abs=0.003)


def test_another_gain_is_refused_by_a_model_that_calls_nothing_unknown(tmp_path):
    config = write_rows(tmp_path / "t.csv", fruit(150, 0)[0], kind=np.arange(150) % 3)
    config |= {"pairs": "none", "bands": {"shared": 3}, "sensor": {"unknown_rate": 0}}
    model = run_rules(tmp_path, "train_shared", **config) / "model.h5"
    write_rows(tmp_path / "brighter.csv", 3 * fruit(60, 1)[0])
    with pytest.raises(InputError, match="brighter"):
        predict(model, tmp_path / "brighter.csv")


def test_a_centre_error_moves_the_choice_off_a_slope(tmp_path):
    def sloped(count, seed):
        rng, label = np.random.default_rng(seed), np.arange(count) % 2
        mean = np.interp(NM, [500, 640, 880], [0.1, 3, 3])
        marks = 0.03 * bump(560, 25) + 0.015 * bump(780, 25)
        return mean + label[:, None] * marks + rng.normal(0, 0.003, (count, 20)), label

    assert stored(tmp_path, sloped, 1)[2].centres.tolist() == [560]
    _, shared, model = stored(tmp_path, sloped, 1, filters={"tolerance": "2 nm"})
    assert model.centres.tolist() == [780]
    assert shared.built.as_delivered.scores.overall.value > 0.95


@pytest.fixture(scope="module")
def shaped(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("fruit"), fruit, 5)[1:]


def test_a_model_holds_at_each_of_its_needs_and_at_another_exposure(shaped):
    (shared, model), (spectra, label) = shaped, fruit(3000, 1)
    rng, needs, read = np.random.default_rng(0), shared.built.needs, spectra[:, shared.kept]
    shifted = [
        np.interp(model.centres + needs.centre_error * rng.choice([-1, 1], 5), NM, each)
        for each in spectra
    ]
    recorded = (model.predict(read).classes == label + 1).mean()
    for changed in (
        rng.normal(read, read.mean(axis=0) / needs.snr),
        read * rng.normal(1, needs.gain_error, read.shape),
        shifted,
    ):
        assert 0 < recorded - (model.predict(changed).classes == label + 1).mean() < 0.05
    assert (model.predict(1.2 * read).classes == label + 1).mean() == pytest.approx(
        recorded, abs=0.002
    )


def test_foreign_spectra_are_unknown_and_known_ones_seldom(shaped):
    (shared, model), rng = shaped, np.random.default_rng(0)
    foreign = model.predict((0.45 + studies.smooth(rng, 1000, 0.15))[:, shared.kept])
    assert model.names == ["no data", "0", "1", "2", "unknown"]
    assert (foreign.classes == 4).mean() > 0.99
    known = model.predict(fruit(3000, 1)[0][:, shared.kept].reshape(10, 3, 100, 5))
    assert 0.002 < (known.classes == 4).mean() < 0.02
    for result in (foreign, known):
        for layer in (result.scores, result.probabilities):
            assert np.array_equal(np.argmax(list(layer.values()), axis=0) + 1, result.classes)
        np.testing.assert_allclose(sum(result.probabilities.values()), 1, atol=1e-5)
    assert model.predict([np.nan, 1, 1, 1, 1]).classes == 0
    with pytest.raises(InputError, match="its 5 channels"):
        model.predict(np.ones((3, 20)))


def test_probabilities_are_those_of_the_closed_form(tmp_path):
    def overlapping(count, seed):
        label = np.arange(count) % 2
        return np.random.default_rng(seed).normal(0, 1, (count, 20)) + 1.5 * np.outer(
            label, NM == 600
        ), label

    model = stored(tmp_path, overlapping, 1, 3000)[2]
    values = np.linspace(-1, 2.5, 20)
    found = model.predict(values[:, None]).probabilities["1"]
    np.testing.assert_allclose(found, 1 / (1 + np.exp(-1.5 * (values - 0.75))), atol=0.05)


def rings(count, seed):
    rng, label = np.random.default_rng(seed), np.arange(count) % 3
    spectra, turn = rng.normal(10, 0.4, (count, 20)), rng.uniform(0, 7, count)
    spectra[:, [3, 9]] += (1 + label)[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    return spectra, label


@pytest.mark.parametrize(
    ("make", "count", "config"),
    [
        (fruit, 4, {}),
        (fruit, 5, {"preprocess": ["absorbance", "msc"]}),
        (fruit, 5, {"preprocess": ["snv"], "standardize": "pixel"}),
        (rings, 2, {}),
    ],
)
def test_onnxruntime_decides_as_the_package_does(tmp_path, make, count, config):
    _, shared, model = stored(tmp_path, make, count, split=HOLD_OUT, **config)
    assert (shared.evaluations["sensor"].model.kind == "rbf") == (make is rings)
    spectra = make(2000, 1)[0][:, shared.kept]
    spectra[::7] *= np.random.default_rng(0).uniform(0.5, 2, spectra[::7].shape)
    spectra[0, 0] = np.nan
    assert exported_classes(tmp_path, spectra) == pytest.approx(model.predict(spectra).classes)


def exported_classes(folder, spectra):
    done = CliRunner().invoke(
        main, ["export", str(folder / "model.h5"), str(folder / "model.onnx")]
    )
    assert done.exit_code == 0, done.output
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    return session.run(["class"], {"channels": spectra.astype("f4")})[0]


def test_a_model_of_gases_does_not_leave_the_workflow():
    with pytest.raises(InputError, match="needs whole frames"):
        load_model(ROOT / "tests/formats/6/model.h5")


def grain(rng, label, noise, size=24):
    """Each pixel is one of two tissues, which no plane parts by class. Only their mean tells."""
    inside = np.hypot(*np.indices((size, size)) - size / 2) < 9
    spots = rng.random((size, size, 1)) < 0.1 + 0.15 * label
    cube = 0.5 + noise * (spots * bump(700, 30) + rng.normal(0, 0.3, (size, size, 20)))
    return np.where(inside[..., None], cube, rng.normal(0.05, 0.003, cube.shape)), inside


@pytest.mark.parametrize("judged_by", ["mean", "vote"])
def test_each_object_of_a_frame_gets_one_verdict(tmp_path, judged_by):
    def make(label):
        cube, inside = grain(rng, label, 0.1)
        cube[inside] -= 0.15 * label * (judged_by == "vote") * bump(560, 20)
        return cube

    rng = np.random.default_rng(0)
    for number in range(60):
        save_envi(tmp_path / "ab"[number % 2] / f"{number}.hdr", make(number % 2), NM, "nm")
    config = {"specimens": {"cubes": {name: f"{name}/*.hdr" for name in "ab"}}, "pairs": "none"}
    output = run_rules(tmp_path, **config, bands={"shared": 2}, split=HOLD_OUT)
    shared = summary_of(output)["shared"]
    assert (shared["judged_by"], shared["specimen_accuracy"]["sensor"] > 0.9) == (judged_by, True)
    stone = make(0) + grain(rng, 0, 0)[1][..., None]
    frame = np.hstack([make(1), make(0)[:, :20], make(1)[:, 4:], stone])  # the middle two touch
    save_envi(tmp_path / "belt.hdr", frame, NM, "nm")
    (result,) = predict(output / "model.h5", tmp_path / "belt.hdr", output=tmp_path)
    found = sorted(result.objects, key=lambda each: each.column)
    assert [each.name for each in found] == ["b", "a", "b", "unknown"]
    assert [each.column for each in found] == pytest.approx([12, 36, 52, 76], abs=1)
    assert not result.classes[frame.mean(axis=2) < 0.1].any()
    with (tmp_path / "belt_objects.csv").open(encoding="utf-8-sig") as file:
        assert [int(row["area"]) for row in csv.DictReader(file)] == [
            each.area for each in result.objects
        ]
    read = frame[..., np.array(shared["kept"]) - 1]
    model = load_model(output / "model.h5")
    assert model.predict(read).objects == result.objects
    assert exported_classes(output, read[12]) == pytest.approx(model.predict(read[12]).classes)


def test_a_band_is_added_where_the_backdrop_looks_like_a_class(tmp_path):
    rng, belt = np.random.default_rng(0), 0.45 - 0.4 * bump(820, 50)
    for number in range(16):
        cube, disc = studies.fruit(rng, 0.45 - 0.15 * (number % 2) * bump(620, 15))
        cube[~disc] += belt - 0.06
        save_envi(tmp_path / "ab"[number % 2] / f"{number}.hdr", cube, NM, "nm")
    _, shared, model = stored_for(
        tmp_path, {"specimens": {"cubes": {n: f"{n}/*.hdr" for n in "ab"}}}, None
    )
    classes = model.predict(cube[..., shared.kept]).classes
    assert not classes[~disc].any()
    assert (classes[disc] == 2).mean() > 0.9


def test_the_answer_leads_with_built_units_and_names_the_error_that_ruins_them(tmp_path):
    config = write_rows(tmp_path / "t.csv", *fruit(150, 0)[:1], kind=np.arange(150) % 3)
    config |= {"pairs": "none", "bands": {"shared": 3}}
    output = run_rules(tmp_path, **config, sensor={"snr": 30})
    shared, text = summary_of(output)["shared"], closing_lines(output)
    assert shared["built"]["accuracy"] < shared["accuracy"]["sensor"]
    assert f"{100 * shared['built']['accuracy']:.1f} % accuracy in a built sensor" in text
    assert f"added noise of 1 part in {shared['needs']['snr']:.0f} of the signal" in text
    assert "snr,gain_error,centre_error" in (output / "tables/filters.csv").read_text()
    output = run_rules(tmp_path, **config, sensor={"snr": 1000, "gain_error": 0.8}, split=HOLD_OUT)
    assert "guessing. Of the sensor's errors, sensor.gain_error costs most" in closing_lines(output)


@pytest.mark.parametrize(
    ("sensor", "words"),
    [
        ({"snr": 0}, "sensor.snr"),
        ({"gain_error": 2}, "sensor.gain_error"),
        ({"snr": 9, "noise": 1}, "'snr' or 'noise'"),
        ({"unknown_rate": 5}, "sensor.unknown_rate"),
    ],
)
def test_an_impossible_sensor_is_refused_with_its_key(tmp_path, sensor, words):
    with pytest.raises(InputError, match=words):
        load_study(save_config(tmp_path, simulate={}, sensor=sensor))


def test_a_sensors_noise_raises_a_gass_limit(tmp_path):
    simulate = {"gases": ["SF6"], "size": 64, "frames": 3, "background_frames": 2}
    summary = summary_of(
        run_rules(
            tmp_path, simulate=simulate, pairs="none", bands={"shared": 3}, sensor={"snr": 100}
        )
    )
    limit = summary["detection"]["gases"]["SF6"]["limit"]
    assert limit["built"] > 2 * limit["sensor"]
    assert summary["shared"]["built"]["accuracy"] < summary["shared"]["accuracy"]["sensor"]


@pytest.mark.parametrize("count", [None, 2])
def test_a_band_is_kept_to_refer_to_where_one_alone_would_rest_on_brightness(tmp_path, count):
    def bruises(rows, seed):
        spectra, label = fruit(rows, seed)
        return spectra[label < 2] - 0.04 * label[label < 2, None] * bump(620, 20), label[label < 2]

    _, shared, model = stored(tmp_path, bruises, count, 240)
    spectra, label = bruises(900, 1)
    assert len(shared.kept) == 2
    assert (model.predict(1.15 * spectra[:, shared.kept]).classes == label + 1).mean() > 0.96


def test_classes_that_differ_in_brightness_alone_keep_one_band(tmp_path):
    def greys(rows, seed):
        rng, label = np.random.default_rng(seed), np.arange(rows) % 2
        return (0.4 + 0.2 * label[:, None]) * rng.normal(1, 0.02, (rows, 20)), label

    shared = stored(tmp_path, greys, None, 200)[1]
    assert (len(shared.kept), shared.evaluations["sensor"].scores.overall.value) == (1, 1)
