"""Tables in workbooks, MATLAB files and folders, and headers that are hard to find."""

import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from svmbands import InputError, read_spectrum
from svmbands.io.formats import workbook
from svmbands.io.sheet import read_sheet
from svmbands.io.table import read_table
from tests.io import vendors

NM = [475, 560, 668, 717, 842]
X = np.random.default_rng(0).uniform(0.1, 0.9, (12, 5)).round(4)
KINDS = ["oat"] * 6 + ["rye"] * 6
ROWS = [["crop", *NM], *([kind, *row] for kind, row in zip(KINDS, X.tolist(), strict=True))]


def save_book(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def save_text(path, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path


def assert_is_the_table(table):
    assert_allclose(table.spectra, X)
    assert table.wavelengths.tolist() == NM


def test_the_spectra_and_the_labels_are_found_among_worksheets(tmp_path):
    rows = [["Trial 7"], [], ROWS[0], ["", *["nm"] * 5], *ROWS[1:]]
    labels = [["plot", "fat"], ["", "g/kg"], *([n, n + 0.5] for n in range(12))]
    book = save_book(
        path := tmp_path / "t.xlsx", notes=[["Range", 400, 900]], data=rows, lab=labels
    )
    book["data"].merge_cells("A5:A10")
    book.save(path)
    table = read_table(path, label="crop")
    assert_is_the_table(table)
    assert (table.labels, table.unit, table.rows[0]) == (KINDS, "nm", 5)
    assert read_sheet(path, "fat").heading("fat") == "fat (g/kg)"


def test_two_worksheets_of_spectra_are_refused_until_one_is_hidden(tmp_path):
    book = save_book(path := tmp_path / "t.xlsx", smoothed=ROWS[:9], raw=ROWS)
    with pytest.raises(InputError, match=r"'smoothed', 'raw'.*table\.dataset"):
        read_table(path)
    book["smoothed"].sheet_state = "hidden"
    book.save(path)
    assert_is_the_table(read_table(path))


def test_a_workbook_holds_a_reference_spectrum(tmp_path):
    save_book(tmp_path / "t.xlsx", one=[["nm", "Absorbance"], *zip(NM, X[0], strict=True)])
    assert_allclose(read_spectrum(tmp_path / "t.xlsx").values, X[0])


def test_a_workbook_that_would_be_huge_is_never_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "CalamineWorkbook", None)
    book = save_book(path := tmp_path / "t.xlsx", data=ROWS)
    book["data"]["XFD100000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="100,000 × 16,384"):
        read_table(path)
    monkeypatch.setattr(workbook, "MAX_TEXT_BYTES", 2**20)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2**20))
    with pytest.raises(InputError, match="unpacks to over 1 MiB"):
        read_table(path)


def test_a_damaged_workbook_is_refused_or_whole(tmp_path):
    save_book(path := tmp_path / "t.xlsx", data=ROWS)
    content, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for at in rng.integers(len(content), size=150):
        path.write_bytes(content[:at] + rng.bytes(2) + content[at + 2 :] * bool(at % 5))
        try:
            assert_is_the_table(read_table(path))
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("y", [KINDS, np.array(KINDS, dtype=object)], ids=["characters", "cells"])
@pytest.mark.parametrize("matrix", [X, X.T], ids=["rows", "columns"])
def test_a_matlab_table(tmp_path, matrix, y):
    savemat(tmp_path / "t.mat", {"X": matrix, "y": y, "wavelengths": NM})
    table = read_table(tmp_path / "t.mat", label="y")
    assert_is_the_table(table)
    assert table.labels == KINDS


def test_a_matlab_file_with_two_sets_of_spectra_is_refused(tmp_path):
    savemat(tmp_path / "t.mat", {"m5": X, "mp6": X + 1, "y": KINDS, "wavelengths": NM})
    with pytest.raises(InputError, match=r"more than one.*m5.*mp6"):
        read_table(tmp_path / "t.mat")


@pytest.mark.parametrize("traits", [list("abcdefgh"), [f"trait{n}" for n in range(1, 9)]])
def test_five_bands_beside_eight_traits(tmp_path, traits):
    values = np.random.default_rng(1).uniform(10, 90, (12, 8)).round(1).tolist()
    rows = [[*first_cells, *row] for first_cells, row in zip([traits, *values], ROWS, strict=True)]
    assert_is_the_table(read_table(save_text(tmp_path / "t.csv", rows)))


@pytest.mark.parametrize("spectra", [X, np.sort(X)], ids=["jagged", "rising"])
@pytest.mark.parametrize("header", [[], [["crop", "blue", "green", "red", "edge", "near"]]])
def test_a_spectrum_is_never_the_header(tmp_path, header, spectra):
    rows = header + [[kind, *row] for kind, row in zip(KINDS, spectra, strict=True)]
    with pytest.raises(InputError, match="no header row"):
        read_table(save_text(tmp_path / "t.csv", rows))


def test_micrometres_above_reflectances_of_their_size_are_a_header(tmp_path):
    table = read_table(save_text(tmp_path / "t.csv", [["crop", *np.divide(NM, 1000)], *ROWS[1:]]))
    assert_allclose(table.spectra, X)


def test_two_sets_of_bands_are_refused(tmp_path):
    header = [f"{kind}{nm}" for kind in "RT" for nm in NM]
    with pytest.raises(InputError, match="'R475', 'T475'"):
        read_table(save_text(tmp_path / "t.csv", [header, *np.hstack([X, X])]))


def test_a_first_sample_of_words_is_no_row_of_units(tmp_path):
    with pytest.raises(InputError, match=r"row 2.*n.d."):
        read_table(save_text(tmp_path / "t.csv", [ROWS[0], ["oat", *["n.d."] * 5], *ROWS[1:]]))


def save_leaves(folder):
    for number, (kind, row) in enumerate(zip(KINDS, X, strict=True)):
        (folder / kind).mkdir(exist_ok=True)
        points = list(zip(NM, row, strict=True))[:: -1 if number == 3 else 1]
        save_text(folder / kind / f"leaf{number}.csv", [["nm", "Reflectance"], *points])


def test_a_folder_passes_over_its_sheet_and_its_notes(tmp_path):
    save_leaves(tmp_path)
    save_text(tmp_path / "lab.csv", [["file", "n", "p"], *([f"leaf{n}", n, n] for n in range(12))])
    for name in ("README.txt", "oat/.DS_Store", "oat/leaf0.jpg"):
        (tmp_path / name).write_text("Leaves of 2020")
    table = read_table(tmp_path, label="folder")
    assert_is_the_table(table)
    assert table.labels == KINDS


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["nm", "Reflectance"], *zip(np.add(NM, 20), X[0], strict=True)], "one axis"),
        ([["nm", "Absorbance"], *zip(NM, X[0], strict=True)], "holds absorbance"),
        ([["nm", "Reflectance"]], "no two columns"),
    ],
)
def test_the_odd_file_of_a_folder_is_named_also_if_it_is_the_first(tmp_path, rows, words):
    save_leaves(tmp_path)
    save_text(tmp_path / "oat/leaf0.csv", rows)
    with pytest.raises(InputError, match=rf"^\S*leaf0.csv.*{words}"):
        read_table(tmp_path)


def test_overlapping_detectors_give_bands_in_order(tmp_path):
    lines = (f"{nm} 10 5 {nm / 10}" for nm in (980, 990, 1000, 985, 1000, 1010))
    (tmp_path / "a.sig").write_text("/*** Spectra Vista SIG Data ***/\ndata=\n" + "\n".join(lines))
    assert read_table(tmp_path).spectra.tolist() == [[98, 99, 100, 101]]


def test_one_file_of_an_instrument_is_a_table_of_one_row(tmp_path):
    (tmp_path / "soil.0").write_bytes(vendors.opus())
    assert_allclose(read_table(tmp_path / "soil.0").spectra, [vendors.VALUES])


def test_a_row_of_totals_is_no_sample(tmp_path):
    with pytest.raises(InputError, match="row 14 is a 'Mean'"):
        read_table(save_text(tmp_path / "t.csv", [*ROWS, ["Mean", *X.mean(axis=0)]]))


@pytest.mark.parametrize("line", ["{},{}", "{}\t{}\t", " {}  {}", "{}; {}"])
def test_a_long_spectrum_keeps_its_order_and_its_faults(tmp_path, line):
    values, path = np.random.default_rng(0).random(300).round(5), tmp_path / "s.txt"
    lines = ["Leaf 7", *(line.format(400 + n, value) for n, value in enumerate(values))]
    path.write_text("\n".join(lines))
    assert read_spectrum(path).values.tolist() == values.tolist()
    path.write_text("\n".join([*lines[:150], line.format(549, "0.1.2"), *lines[151:]]))
    with pytest.raises(InputError, match="row 151"):
        read_spectrum(path)


def test_a_year_beside_bands_with_units_is_no_band(tmp_path):
    rows = [["2019", *(f"{nm} nm" for nm in NM)], *([7.5, *row] for row in X)]
    with pytest.raises(InputError, match="'2019' has no unit"):
        read_table(save_text(tmp_path / "t.csv", rows))


def test_a_line_scan_leaves_its_positions_unheaded(tmp_path):
    rows = [["", *NM], *([n / 2, *row] for n, row in enumerate(X))]
    assert_is_the_table(read_table(save_text(tmp_path / "t.csv", rows)))
