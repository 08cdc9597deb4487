"""Kinds of file that users of other tools have reported; data/reported holds one of each."""

import json
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import svmbands
from svmbands import InputError, read_cube, read_spectrum
from svmbands.cli.inspect import describe
from svmbands.io.labels import read_labels
from svmbands.io.table import read_table
from svmbands.study.load import load_study

FOLDER = Path(__file__).parent / "data" / "reported"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))


def outcome(case):
    path = FOLDER / case["file"]
    if case["call"] == "inspect":
        return " ".join(describe(path, {"unit": None, "dataset": None}).split())
    if case["call"] == "run":
        study = load_study(path)
        (source,) = study.input.sources.values()
        return study.classes, source.labelled_pixels(study.classes, study.bands, [], 10**6)
    return getattr(svmbands, case["call"])(path, **case["arguments"])


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_a_reported_file_gives_the_right_result_or_a_refusal(case):
    right = case["right"]
    if right is None:
        with pytest.raises(InputError) as refusal:
            outcome(case)
        assert re.search(case["or_refusal"], str(refusal.value).replace(case["name"], ""))
    elif case["call"] == "inspect":
        assert all(re.search(pattern, outcome(case)) for pattern in right["prints"])
    elif case["call"] == "run":
        classes, pixels = outcome(case)
        if "label_image" in right:
            named = np.array(classes, dtype=int)[pixels.label]
            assert_array_equal(named, np.array(right["label_image"])[pixels.row, pixels.column])
        else:
            assert len(classes) == right["n_classes"]
    else:
        result = outcome(case)
        for key, value in right.items():
            found = result.data.shape if key == "shape" else getattr(result, key)
            if isinstance(value, list):
                assert_allclose(found, np.array(value, dtype=float), rtol=1e-6)
            else:
                assert found == value


def test_every_name_of_an_hdf5_data_set_leads_to_it(tmp_path, plain):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["cube"] = plain
    with h5py.File(path := tmp_path / "cube.h5", "w") as file:
        file["detector/data"] = plain
        file["plot/hard"] = file["detector/data"]
        file["plot/soft"] = h5py.SoftLink("/detector/data")
        file["group"] = h5py.SoftLink("/detector")
        file["broken"] = h5py.SoftLink("/nothing")
        file["away"] = h5py.ExternalLink("other.h5", "cube")
    for name in (None, "plot/hard", "soft", "/group/data"):
        assert_array_equal(read_cube(path, dataset=name).data, plain)
    with pytest.raises(InputError, match="in other files"):
        read_cube(path, dataset="away")


def test_a_nexus_group_names_the_axes_of_its_linked_signal(tmp_path, plain, centres):
    with h5py.File(path := tmp_path / "scan.nxs", "w") as file:
        file["detector/counts"] = plain.transpose(1, 2, 0)
        file["plot/signal"] = h5py.SoftLink("/detector/counts")
        file["plot"].attrs.update(NX_class="NXdata", axes=["stage_x", "energy", "."])
    assert_array_equal(read_cube(path).data, plain)


@pytest.mark.parametrize("shape", [(20, 6, 20), (30, 5, 41)])
def test_a_shape_that_suggests_bands_in_the_middle_is_refused(tmp_path, shape):
    np.save(tmp_path / "cube.npy", np.ones(shape))
    with pytest.raises(InputError, match="'axes'"):
        read_cube(tmp_path / "cube.npy")


def test_a_mat_file_opens_beside_a_string_object(written):
    assert_array_equal(read_cube(written / "string_object.mat").data, np.ones((2, 3, 4)))


@pytest.mark.parametrize(
    ("mode", "clear"),
    [("L", 7), ("I;16", 7), ("RGB", (7, 7, 7)), ("P", 7), ("P", b"\1" * 7 + b"\0")],
)
def test_a_transparent_level_of_a_png_is_unlabelled(tmp_path, mode, clear):
    image = Image.fromarray(np.array([[1, 7], [2, 3]], "u1")).convert(mode)
    image.save(tmp_path / "labels.png", transparency=clear)
    assert read_labels(tmp_path / "labels.png").values.tolist() == [[1, 0], [2, 3]]


@pytest.mark.parametrize(
    ("text", "block"),
    [
        ("name,nm,T\na,1,9\na,2,9\nb,1,3\nb,2,4\n", "b"),
        ("nm,name,T\n1,a,9\n1,b,3\n2,a,9\n2,b,4\n", "b"),
        ("nm,T,name\n1.1,9,a\n2.1,9,a\n1,3,b\n2,4,b\n", "b"),
        ("nm,T\n1,9\n2,9\n1,3\n2,4\n", 2),
    ],
)
def test_stacked_spectra_are_chosen_by_block(save, text, block):
    with pytest.raises(InputError, match="2 spectra"):
        read_spectrum(save(text))
    assert read_spectrum(save(text), block=block).values.tolist() == [3, 4]


def test_detectors_that_overlap_at_their_ends_are_one_spectrum(save):
    text = "nm,R,detector\n400,1,a\n700,2,a\n1010,3,a\n990,4,b\n1700,5,b\n"
    assert read_spectrum(save(text)).values.tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("number", ["1.200,5", '"1,200.5"', "1\xa0200,5", "1'200.5"])
def test_thousands_are_read_where_a_decimal_mark_settles_them(save, number):
    table = read_table(save(f"type;900;{number}\na;{number};3\n"), label="type")
    assert (table.wavelengths.tolist(), table.spectra.tolist()) == ([900, 1200.5], [[1200.5, 3]])


@pytest.mark.parametrize("header", ["type,{},460,470", "type,450,460,{}"])
@pytest.mark.parametrize("heading", ["", "#REF!", "#N/A", "Unnamed: 2", "Column3", "nan"])
def test_a_lost_heading_at_either_end_of_the_bands_is_refused(save, header, heading):
    with pytest.raises(InputError, match="heading"):
        read_table(save(header.format(heading) + "\na,0.1,0.2,0.3\n"), label="type")


def test_an_unnamed_index_is_no_band(save):
    table = read_table(save(",450,460,type\n0,0.1,0.2,a\n7,0.3,0.4,b\n"), label="type")
    assert table.spectra.tolist() == [[0.1, 0.2], [0.3, 0.4]]


def test_zeros_among_numbers_are_damage(save):
    with pytest.raises(InputError, match="binary"):
        read_table(save("type,450,460\noak,0.1,0.2\0\0\0\nash,0.3,0.4\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["é", "maïs", "œuf – 5 €", "Ø±°", "ÉTÉ"])
def test_names_and_units_survive_each_encoding(save, encoding, name):
    table = read_table(save(f"t,8 µm,9 µm\n{name},1,2\n", encoding=encoding), label="t")
    assert (table.labels, table.unit) == ([name], "um")


def test_a_heading_above_its_unit_names_its_column(save):
    path = save("Wave;Dark;Sample\n[nm];[counts];[%]\n400;1;3\n401;2;4\n")
    assert read_spectrum(path, block="sample").values.tolist() == [3, 4]
