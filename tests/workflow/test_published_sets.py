"""Tables as they are published: what `init` proposes, and how rows find their labels."""

import gzip

import numpy as np
import pytest
from ruamel.yaml import YAML
from scipy.io import savemat

from svmbands import InputError
from svmbands.cli.init import write_config
from svmbands.study.load import load_study
from tests.io.test_axes import NM, save_corn
from tests.io.test_table_formats import save_book, save_text
from tests.workflow.helpers import HOLD_OUT, run_rules, save_config, summary_of

RNG = np.random.default_rng(0)
X, FAT = RNG.uniform(0.3, 0.7, (45, len(NM))).round(4), RNG.uniform(8, 16, 45).round(2)
TRAINING, TEST = slice(30), slice(30, None)


def rows_with(part=slice(None), **columns):
    cells = zip(X.tolist(), *(np.array(each).tolist() for each in columns.values()), strict=True)
    return [
        [*columns, *NM.tolist()],
        *[[*first_cells, *values] for values, *first_cells in cells][part],
    ]


def proposed(folder):
    told = write_config(folder)
    return YAML(typ="safe").load(folder / "config.yaml"), told


def values_and_sides(folder):
    """Return every sample's value as the config has it read, and whether it is for the test."""
    read = [each.read() for each in load_study(folder / "config.yaml").input.sources.values()]
    sides = [side for _, is_test in read for side in is_test or []]
    return np.concatenate([table.values[:, 0] for table, _ in read]).tolist(), sides


def two_files(folder):
    save_text(folder / "test.csv", rows_with(TEST, fat=FAT))
    text = save_text(folder / "plain", rows_with(TRAINING, fat=FAT)).read_bytes()
    (folder / "meatTrain.csv.gz").write_bytes(gzip.compress(text))


def four_files(folder):
    for side, part in (("cal", TRAINING), ("val", TEST)):
        save_text(folder / f"X{side}.csv", rows_with(part))
        lines = ["fat", *(str(each).replace(".", ",") for each in FAT[part])]
        (folder / f"Y{side}.csv").write_text("\n".join(lines))
        notes = [["Date", "Cup"], *([f"0{n % 3 + 1}/05/25", "ab"[n % 2]] for n in range(45)[part])]
        save_text(folder / f"M{side}.csv", notes)


def two_worksheets(folder):
    names = [f"lot {n}" for n in range(45)]
    lab = [["sample", "fat"], *zip(names[::-1], FAT[::-1].tolist(), strict=True)]
    sheets = {"Validation": TEST, "Calibration": TRAINING}
    save_book(
        folder / "t.xlsx", lab=lab, **{k: rows_with(v, sample=names) for k, v in sheets.items()}
    )


def two_matrices(folder):
    arrays = {"Xtest": X[TEST], "ytest": FAT[TEST], "Xcal": X[TRAINING], "ycal": FAT[TRAINING]}
    savemat(folder / "t.mat", arrays | {"wavelengths": NM})


def a_column_of_words(folder):
    save_text(
        folder / "t.csv",
        rows_with(SampleType=np.repeat(["Train", "Validate", "Test"], 15), fat=FAT),
    )


def a_column_of_answers(folder):
    save_text(folder / "t.csv", rows_with(train=np.arange(45) < 30, fat=FAT))


@pytest.mark.parametrize(
    "save",
    [two_files, four_files, two_worksheets, two_matrices, a_column_of_words, a_column_of_answers],
)
def test_a_published_split_becomes_the_given_test_set(tmp_path, save):
    save(tmp_path)
    told = write_config(tmp_path)
    assert "Next: svmbands run" in told and "Skipped" not in told
    assert values_and_sides(tmp_path) == (FAT.tolist(), [False] * 30 + [True] * 15)


def test_several_targets_are_listed_and_none_runs_until_it_is_chosen(tmp_path):
    save_text(
        tmp_path / "t.csv",
        rows_with(fat=FAT, breed=["a", "b", "c"] * 15, date=["1.2.2024"] * 44 + ["2.2.2024"]),
    )
    config, told = proposed(tmp_path)
    assert config["table"] == {"file": "t.csv"} and "'fat', 'breed' could be" in told
    with pytest.raises(InputError, match="either 'label'"):
        load_study(path := tmp_path / "config.yaml")
    path.write_text(path.read_text().replace("# value: fat", "value: fat"))
    assert values_and_sides(tmp_path)[0] == FAT.tolist()


def test_a_file_like_corn_mat_gets_its_first_instrument_and_a_choice_of_properties(tmp_path):
    values = save_corn(tmp_path / "corn.mat")
    config, told = proposed(tmp_path)
    assert config["table"] == {"file": "corn.mat", "dataset": "m5spec"} and "'mp5spec'" in told
    path = tmp_path / "config.yaml"
    path.write_text(path.read_text().replace("# value: Oil", "value: Oil"))
    assert values_and_sides(tmp_path)[0] == values[:, 1].tolist()


def test_spectra_in_columns_get_their_labels_by_name(tmp_path):
    names = [f"S{n}" for n in range(45)]
    save_text(tmp_path / "spectra.csv", [["Wellenlänge", *names], *zip(NM, *X, strict=True)])
    save_text(tmp_path / "lab.csv", [["Probe", "Fett"], *zip(names[::-1], FAT[::-1], strict=True)])
    write_config(tmp_path)
    assert values_and_sides(tmp_path)[0] == FAT.tolist()


def test_single_spectra_without_labels_are_not_called_faulty_tables(tmp_path):
    for number in range(8):
        header = ["Wavelength (nm)", "Absorbance (AU)", "Signal 1", "Signal 2"]
        save_text(tmp_path / f"scan_{number}.csv", [header, *zip(NM, *X[:3], strict=True)])
    with pytest.raises(InputError, match="no subfolders or sheet") as refusal:
        write_config(tmp_path)
    assert str(refusal.value).count("\n") == 1


def paired(folder, ours, theirs):
    """Return the values that the spectra get, where the labels are in their order."""
    save_text(folder / "t.csv", rows_with(**ours))
    save_text(
        folder / "lab.csv",
        [[*theirs, "Fat\uff08%\uff09"], *zip(*theirs.values(), FAT, strict=True)],
    )
    save_config(folder, table={"file": "t.csv", "labels": "lab.csv", "value": "fat"})
    return values_and_sides(folder)[0]


NUMBERS, SHUFFLED = np.arange(1, 46), 1 + RNG.permutation(45)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"id": SHUFFLED}, {"": NUMBERS}),
        ({"Unnamed: 0": NUMBERS}, {"sample": SHUFFLED}),
        ({"id": NUMBERS}, {"sample": [f"S{n}" for n in SHUFFLED]}),
        (
            {"sample": [f"a{n // 3}" for n in NUMBERS]},
            {"specimen": [f"b{n // 3}" for n in NUMBERS]},
        ),
    ],
)
def test_row_numbers_and_other_identifiers_are_not_paired(tmp_path, ours, theirs):
    with pytest.raises(InputError, match="identifiers"):
        paired(tmp_path, ours, theirs)


def test_row_numbers_leave_rows_in_order_and_numbers_under_a_heading_identify(tmp_path):
    assert paired(tmp_path, {"id": [f"s{n}" for n in SHUFFLED]}, {"": NUMBERS}) == FAT.tolist()
    assert paired(tmp_path, {"id": SHUFFLED}, {"id": NUMBERS}) == FAT[SHUFFLED - 1].tolist()


@pytest.mark.parametrize("order", [NUMBERS, SHUFFLED])
def test_files_that_are_numbered_from_one_identify(tmp_path, order):
    (tmp_path / "spectra").mkdir()
    for number, values in zip(NUMBERS, X, strict=True):
        save_text(tmp_path / f"spectra/{number:03}.csv", zip(NM, values, strict=True))
    save_text(tmp_path / "lab.csv", [["file", "fat"], *((f"{n}.csv", FAT[n - 1]) for n in order)])
    save_config(tmp_path, table={"file": "spectra", "labels": "lab.csv", "value": "fat"})
    assert values_and_sides(tmp_path)[0] == FAT.tolist()


def test_the_report_lists_what_was_passed_over(tmp_path):
    names = [f"lot {n}" for n in range(46)]
    lab = [["sample", "fat", "<b>cup"], *zip(names, [*FAT.tolist(), 9], "ab" * 23, strict=True)]
    spectra = [["Trial 7"], *rows_with(sample=names[:45])]
    save_book(tmp_path / "t.xlsx", spectra=spectra, lab=lab, notes=[["Measured in May"]])
    table = {"file": "t.xlsx", "labels": "t.xlsx", "value": "fat"}
    output = run_rules(tmp_path, table=table, bands={"shared": 1}, split=HOLD_OUT)
    assert {each["what"] for each in summary_of(output)["passed_over"]} == {
        "worksheet 'notes' of t.xlsx",
        "row 1 of t.xlsx",
        "row 47 of t.xlsx",
        "column 'sample'",
        "column '<b>cup'",
    }
    assert "&lt;b&gt;cup" in (output / "report.html").read_text()
