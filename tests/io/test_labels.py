import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

from svmbands import InputError
from svmbands.io.labels import read_labels

CLASSES = np.array([[0, 1, 2], [3, 0, 1]], np.uint8)


def save_palette(path):
    image = Image.fromarray(CLASSES)
    image.putpalette([9, 9, 9, 255, 0, 0, 0, 255, 0, 0, 0, 255])
    image.save(path)


WRITERS = {
    "floats.npy": lambda path: np.save(path, np.where(CLASSES, CLASSES, np.nan)),
    "one_band.npy": lambda path: np.save(path, CLASSES[:, :, np.newaxis].astype(">i8")),
    "beside_cube.npz": lambda path: np.savez(path, gt=CLASSES, cube=np.ones((2, 3, 4))),
    "doubles.mat": lambda path: savemat(path, {"gt": CLASSES * 1.0, "wl": [1, 2, 3]}),
    "sparse.mat": lambda path: savemat(path, {"gt": csc_array(CLASSES * 1.0)}),
    "palette.png": save_palette,
    "palette.tif": save_palette,
    "grey.png": lambda path: Image.fromarray(CLASSES.astype("u2")).save(path),
    "grey_as_rgba.png": lambda path: Image.fromarray(CLASSES).convert("RGBA").save(path),
    "no_data.tif": lambda path: tifffile.imwrite(
        path, np.where(CLASSES, CLASSES, 255), extratags=[(42113, "s", 0, "255")]
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_class_numbers(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_array_equal(read_labels(tmp_path / name).values, CLASSES, strict=True)


@pytest.mark.parametrize("name", ["mask.png", "mask.tif"])
def test_a_one_bit_mask_gives_ones(tmp_path, name):
    Image.fromarray(CLASSES > 0).save(tmp_path / name)
    assert_array_equal(read_labels(tmp_path / name).values, CLASSES > 0)


def test_netcdf_flags_name_the_classes(written, plain):
    labels, expected = read_labels(written / "netcdf_packed.nc"), plain[:, :, 0] % 3
    expected[0, 0] = 0
    assert_array_equal(labels.values, expected)
    assert labels.names == {1: "grass", 2: "water"}


def test_a_logical_field_of_a_struct_is_a_mask(written, plain):
    assert_array_equal(read_labels(written / "struct73.mat").values, plain[:, :, 0] % 2)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([[0, 1.5]], "1.5 at row 1, column 2"),
        ([[0], [-1]], "-1 at row 2, column 1"),
        ([[1e30, 0]], "whole numbers"),
        (np.ones((2, 3, 4)), "one value a pixel"),
    ],
)
def test_what_is_no_class_number_is_refused(tmp_path, values, cause):
    np.save(tmp_path / "l.npy", values)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "l.npy")


def test_a_colour_picture_is_refused(tmp_path):
    Image.new("RGB", (3, 2), "red").save(tmp_path / "l.png")
    with pytest.raises(InputError, match="palette"):
        read_labels(tmp_path / "l.png")
