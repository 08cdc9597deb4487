"""What the page and the console say is what ran."""

import re

import numpy as np
import pytest
from bs4 import BeautifulSoup

from svmbands.analysis.steps import _merged
from svmbands.core.steps import StepRecord
from svmbands.report.answer.console import closing_lines
from svmbands.report.answer.number_text import percent
from svmbands.selection.bands.substitutes import bands_alike
from tests import studies
from tests.workflow.helpers import HOLD_OUT, run_rules, save_scene, save_table, summary_of


def text_of(output, section):
    page = BeautifulSoup((output / "report.html").read_text(), "html.parser")
    return " ".join(page.select_one(section).text.split())


@pytest.fixture(scope="module")
def gases(tmp_path_factory):
    simulate = {"size": 80, "frames": 4, "shake": 1}
    folder = tmp_path_factory.mktemp("gases")
    return run_rules(folder, simulate=simulate, bands={"shared": 10}, curve=(1, 2, 3, 4, 5, 6, 8))


def test_the_pairs_lead_and_the_sensor_follows_as_a_choice(gases):
    summary, lines = summary_of(gases), closing_lines(gases).splitlines()
    assert lines[0] == f"SIMULATED data: {text_of(gases, 'h1')}"
    counts = [len(pair["kept"]) for pair in summary["pairs"]]
    assert re.match(
        rf"({min(counts)} \w+ )?{max(counts)} of 20 bands tell each", text_of(gases, "h1")
    )
    for pair in summary["pairs"]:
        figures = (percent(pair["accuracy"][model]) for model in ("full", "reduced", "sensor"))
        assert "".join(figures) in text_of(gases, "section").replace(" ", "")
    assert "standardized over all bands" in text_of(gases, "section")
    fewest, kept = summary["shared"]["fewest"], summary["shared"]["accuracy"]["sensor"]
    choice = f"{len(fewest['kept'])} bands give {percent(fewest['accuracy'])} %, and 10 give "
    assert text_of(gases, ".choice").startswith(choice + percent(kept))


def test_the_smaller_set_is_the_first_within_four_tolerances_and_can_be_stored(gases):
    shared, config = summary_of(gases)["shared"], summary_of(gases)["config"]
    curve, count = shared["curve"], len(shared["fewest"]["kept"])
    losses = zip(curve["counts"], curve["best_full"] - np.array(curve["chosen"]), strict=True)
    assert count == next(each for each, loss in losses if loss <= 0.02)
    config = config | {"output": "again", "pairs": "none", "bands": {"shared": count}}
    stored = summary_of(run_rules(gases.parent, **config))["shared"]
    assert stored["kept"] == shared["fewest"]["kept"]
    assert stored["accuracy"]["sensor"] == shared["fewest"]["accuracy"]
    assert stored["fewest"] is None


def test_the_methods_paragraph_has_every_step_and_each_c(gases):
    summary, methods = summary_of(gases), text_of(gases, "#methods .paste")
    words = {
        "align": "camera's motion",
        "subtract-background": "plume-free cubes was subtracted",
        "remove-drift": "Drift was removed",
        "matched-filter": "matched filter",
        "turn-sign": "the sign that",
        "damp-clutter": "Clutter was damped",
        "standardize-pixel": "Each spectrum was standardized",
    }
    assert summary["steps"] == list(words)
    places = [methods.index(each) for each in words.values()]
    assert places == sorted(places)
    stated = list(map(float, re.findall(r"C = ([\d.e-]*\d)", methods)))
    fits = [(p["l1"], p["models"]["reduced"], p["models"]["full"]) for p in summary["pairs"]]
    assert stated[:9] == pytest.approx([fit["C"] for of_pair in fits for fit in of_pair], rel=0.05)


def test_the_path_along_c_passes_through_the_pairs_fit(gases):
    for pair in summary_of(gases)["pairs"]:
        path = pair["path"]
        place = int(np.argmin(np.abs(np.array(path["C"]) - pair["l1"]["C"])))
        assert path["weights"][place] == pytest.approx(pair["l1"]["weights"], abs=1e-6)
        holds = [(each or 0) >= path["full_accuracy"] - 0.005 for each in path["accuracy"]]
        assert holds.index(True) == place


def test_the_table_counts_a_band_as_chosen_only_where_it_was(gases):
    shared = summary_of(gases)["shared"]
    page = BeautifulSoup((gases / "report.html").read_text(), "html.parser")
    for row in page.select("#bands tr")[1:]:
        band, _, _, chosen, *_ = (cell.text for cell in row.find_all("td"))
        assert int(chosen) == sum(int(band) in each for each in shared["stability"]["sets"])


def test_a_step_that_only_some_releases_took_names_them_and_keeps_its_place():
    first, align, last = (StepRecord(name, f"{name}.") for name in ("read", "align", "subtract"))
    merged = _merged({"A": [first, last], "B": [first, align, last]})
    assert [step.sentence for step in merged] == ["For B: align.", "subtract."]


@pytest.mark.parametrize("seed", range(5))
def test_a_substitute_carries_the_information_of_the_band_that_it_replaces(seed):
    """Bands 0, 1 and 2 each measure one source, as do 3, 4 and 5, and band 6 a fourth."""
    rng = np.random.default_rng(seed)
    sources = rng.standard_normal((400, 4))[:, [0, 1, 2, 0, 1, 2, 3]]
    spectra = sources + 0.2 * rng.standard_normal((400, 7))
    assert [similar.tolist() for similar in bands_alike(spectra, np.arange(3))] == [
        [0, 3],
        [1, 4],
        [2, 5],
    ]
    spectra += 20 * rng.standard_normal((400, 1))  # now every band is much like every other
    alike = [set(similar.tolist()) - {6} for similar in bands_alike(spectra, np.arange(3))]
    assert alike == [{0, 3}, {1, 4}, {2, 5}]


def test_preprocessing_that_a_quantitys_models_leave_out_is_not_claimed(tmp_path):
    """The quantity is the spectrum's level, which SNV and a derivative destroy."""
    rng = np.random.default_rng(0)
    level = rng.uniform(1, 2, 60)
    spectra = level[:, None] + 0.01 * rng.standard_normal((60, len(studies.NM)))
    studies.write_rows(tmp_path / "t.csv", spectra, fat=level)
    config = {"table": {"file": "t.csv", "value": "fat"}, "preprocess": ["snv", {"derivative": 1}]}
    output = run_rules(tmp_path, bands={"shared": 3}, split=HOLD_OUT, **config)
    summary = summary_of(output)
    assert summary["steps"] == summary["shared"]["input"]["pls"] == []
    assert "the stored model uses none; PLS uses none" in closing_lines(output)
    assert "SNV" not in text_of(output, "#methods .paste")
    assert text_of(output, "#calibration table").count("as recorded") >= 3


def test_given_filters_get_their_own_count_of_right_answers(tmp_path):
    config = studies.table(tmp_path, np.random.default_rng(0), 40, 3, "s{}", effect=0.5)
    config["table"]["group"] = "id"
    filters = {"given": {"blind": [{"centre": 840, "width": 40}]}, "use": "blind"}
    more = {"filters": filters, "pairs": "none", "bands": {"shared": 2}, "split": HOLD_OUT}
    output = run_rules(tmp_path, **config, **more)
    blind = summary_of(output)["filters"]["given"]["blind"]
    right = round(blind["specimen_accuracy"]["sensor"] * blind["test_specimens"])
    assert right < blind["test_specimens"] == 12
    assert f"the stored filters get {right} of 12 right, and all bands 12." in closing_lines(output)


def test_a_model_that_keeps_every_band_is_not_said_to_lose_by_dropping_any(tmp_path):
    table = save_table(tmp_path / "t.tsv")
    bands = {"shared": 5, "exclude": [6]}
    text = closing_lines(run_rules(tmp_path, table=table, bands=bands, split=HOLD_OUT))
    assert text.startswith("No band is dropped: the 5 bands tell a and b apart")
    assert "points lost" not in text


def test_a_searched_pair_gets_the_bands_that_suit_its_preprocessed_spectra(tmp_path):
    """At a peak's top, where the classes differ most, its derivative is zero."""
    rng = np.random.default_rng(0)
    label = np.arange(120) % 2
    spectra = label[:, None] * studies.bump(700, 40) + rng.normal(0, 0.1, (120, len(studies.NM)))
    config = studies.write_rows(tmp_path / "t.csv", spectra, kind=np.array(["a", "b"])[label])
    config |= {"preprocess": [{"derivative": 1, "window": 5}], "split": HOLD_OUT}
    output = run_rules(tmp_path, bands={"keep": 1, "shared": "none"}, **config)
    assert summary_of(output)["pairs"][0]["accuracy"]["reduced"] > 0.95


def test_a_scene_with_only_pairs_has_no_model_and_no_dead_link(tmp_path):
    output = run_rules(
        tmp_path, scene=save_scene(tmp_path)[0], bands={"shared": "none", "exclude": [1]}
    )
    page = BeautifulSoup((output / "report.html").read_text(), "html.parser")
    places = {f"#{each['id']}" for each in page.find_all(id=True)}
    links = {link["href"] for link in page.find_all("a")} - places
    assert all((output / link).is_file() for link in links)
    assert not (output / "model.h5").exists()
    assert "of 7 usable bands tell" in " ".join(page.h1.text.split())
    assert "each pair apart" in page.h1.text
    assert "1 was left out as excluded or bad" in text_of(output, ".paste")
