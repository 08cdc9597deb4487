"""A finished run opens in Python, and its plots draw what its tables hold."""

import csv
import shutil

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from openpyxl import Workbook

from examples import three_results
from svmbands import InputError, find_plume, load_run, read_table
from svmbands.simulate.release import release_frames
from svmbands.study.load import load_study
from tests.workflow.helpers import ROOT, run_rules, save_release, save_table

mpl.use("agg")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    simulate = {"size": 64, "frames": 4}
    return load_run(run_rules(folder, simulate=simulate, bands={"shared": "none", "exclude": [20]}))


def rows_of(folder, name):
    return list(csv.DictReader((folder / "tables" / name).read_text("utf-8-sig").splitlines()))


def drawn_weights(axes):
    """The height of every marker, by its place."""
    markers = [line for line in axes.lines if line.get_marker() == "o"]
    return dict(sorted(point for line in markers for point in zip(*line.get_data(), strict=True)))


def test_the_plot_the_pair_and_the_tables_hold_one_fit(run):
    pair = run.pair("GAA", "MeS")
    rows = [row for row in rows_of(run.folder, "weights.csv") if row["class_b"] == "MeS"]
    assert [float(row["l1_weight"]) for row in rows] == pair.weights.tolist()
    assert float(rows_of(run.folder, "paper.csv")[0]["C"]) == pair.C
    assert pair.kept.tolist() == np.flatnonzero(pair.weights).tolist()
    assert (pair.kept + 1).tolist() == run.summary["pairs"][0]["kept"]
    used = zip(run.pixels.wavelengths[:19], pair.weights, strict=False)
    assert drawn_weights(pair.plot_weights(Figure().subplots())) == dict(used)


def test_a_searched_pair_is_drawn_with_the_weights_of_its_own_bands(tmp_path):
    table = save_table(tmp_path / "t.tsv")
    output = run_rules(tmp_path, table=table, bands={"keep": 4, "shared": "none"})
    pair, entry = load_run(output).pair("a", "b"), load_run(output).summary["pairs"][0]
    assert (pair.weights.tolist(), pair.C) == (entry["weights"], entry["models"]["reduced"]["C"])
    assert [float(row["l1_weight"]) for row in rows_of(output, "weights.csv")] == entry["weights"]


@pytest.mark.parametrize("names", [("GAA", "TEP"), ("TEP", "GAA")])
def test_a_positive_score_means_the_class_that_was_named_first(run, names):
    pair, pixels = run.pair(*names), run.pixels
    rows = np.isin(pixels.label, names) & pixels.is_test
    spectra = three_results.standardized(pixels.spectra[rows, :19])
    is_first = spectra @ pair.weights[:19] + pair.bias > 0
    assert (is_first == (pixels.label[rows] == names[0])).mean() > 0.95


def test_plots_draw_on_the_given_axes_in_the_users_font_and_without_a_title(run):
    pair = run.pair("GAA", "MeS")
    with mpl.rc_context({"font.size": 6, "font.family": "serif"}):
        for plot in (pair.plot_weights, pair.plot_spectra, run.plot_accuracy):
            axes = Figure(figsize=(3.3, 2)).subplots()
            assert plot(axes) is axes
            texts = [axes.xaxis.label, *axes.texts, *axes.get_legend().get_texts()]
            assert all(t.get_fontsize() <= 6 and t.get_fontfamily() == ["serif"] for t in texts)
            assert "Simulated data" in [text.get_text() for text in texts]
            assert not any(axes.get_title(side) for side in ("left", "center", "right"))
    assert "(fitted shape)" in pair.plot_spectra().get_legend().get_texts()[0].get_text()


@pytest.mark.parametrize("number", ["1", "8"])
def test_the_results_of_earlier_releases_open_and_draw(number):
    old = load_run(ROOT / "tests/formats" / number)
    entry = old.summary["pairs"][0]
    pair = old.pair(*entry["classes"])
    assert (pair.kept + 1).tolist() == entry["kept"]
    assert pair.accuracy["reduced"] == entry["accuracy"]["reduced"]
    assert pair.weights.tolist() == entry.get("l1", entry)["weights"]
    assert old.pixels.spectra.shape == (len(old.pixels.label), len(old.pixels.wavelengths))
    for plot in (pair.plot_weights, pair.plot_spectra, old.plot_accuracy):
        assert plot(Figure().subplots()).lines


def test_a_wrong_folder_or_pair_says_what_is_there(run, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match=r"It holds notes\.txt, but no summary\.json"):
        load_run(tmp_path)
    for wrong in (run.folder.parent, run.folder.with_name("typo")):
        with pytest.raises(InputError, match=f"There are results in: {run.folder}"):
            load_run(wrong)
    with pytest.raises(InputError, match="GAA vs MeS, GAA vs TEP, MeS vs TEP"):
        run.pair("GAA", "SF6")
    shutil.copy(run.folder / "summary.json", tmp_path)
    with pytest.raises(InputError, match=r"pixels\.h5 is missing"):
        load_run(tmp_path).pair("GAA", "MeS")


def test_find_plume_marks_the_simulated_plume_and_removes_the_background(run):
    source = load_study(run.folder.parent / "config.yaml").input.sources["TEP"]
    truth = list(release_frames(source.gas, source.instrument, seed=0, size=64, n_frames=4, turn=2))
    folder = run.folder / "simulated/TEP"
    frames = find_plume(str(folder / "release_*.hdr"), background=folder / "clear_*.hdr")
    assert len(frames) == 4
    for frame, true in zip(frames, truth[4:], strict=True):
        assert (true.plume_signal[frame.mask] > 1).mean() > 0.95
        assert frame.mask[true.plume_signal > 10].mean() > 0.9
        assert np.abs(np.nanmean(frame.change[true.plume_signal < 0.1], axis=0)).max() < 0.05


def test_find_plume_names_its_arguments_and_a_cube_without_a_plume(tmp_path):
    save_release(tmp_path, 0, 0)
    with pytest.raises(InputError, match=r"background: 'recipe: plain' subtracts"):
        find_plume(tmp_path / "gas_*.hdr", recipe="plain")
    with pytest.raises(InputError, match="reads files"):
        find_plume(np.ones((8, 8, 4)), background=np.ones((8, 8, 4)))
    cubes = [tmp_path / "gas_*.hdr", tmp_path / "clear_4.hdr"]
    with pytest.warns(UserWarning, match=r"No plume was found in .*clear_4\.hdr"):
        frames = find_plume(cubes, background=tmp_path / "clear_[1-3].hdr", recipe="plain")
    assert [frame.mask.any() for frame in frames] == [True] * 4 + [False]
    globbed = find_plume(
        tmp_path.glob("gas_*.hdr"), background=tmp_path.glob("clear_[1-3].hdr"), recipe="plain"
    )
    assert [frame.source for frame in globbed] == [frame.source for frame in frames[:4]]


def test_the_example_goes_from_cubes_to_the_three_results(run, tmp_path, capsys):
    three_results.main(run.folder / "simulated", "GAA", "TEP", tmp_path / "figure.pdf")
    line = capsys.readouterr().out
    kept, figures = line.removeprefix("Simulated data. Bands ").split(":")
    assert {"12", "13"} & set(kept.strip("[]").split(", "))  # TEP's peak
    assert all(float(each.split()[1][:-1]) > 97 for each in figures.split(","))
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_read_table_gives_a_workbooks_spectra_and_its_other_columns(tmp_path):
    book = Workbook()
    for row in (
        ["My samples"],
        ["id", "400 nm", "410 nm", "fat"],
        ["007", 1, 2, 3.5],
        ["b", 4, 6, 7],
    ):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(str(tmp_path / "t.xlsx"))
    assert table.spectra.tolist() == [[1, 2], [4, 6]]
    assert (table.wavelengths.tolist(), table.unit) == ([400, 410], "nm")
    assert table.columns == {"id": ["007", "b"], "fat": ["3.5", "7"]}
