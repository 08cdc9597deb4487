import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from svmbands import InputError, read_cube
from svmbands.io.cube import open_cubes
from svmbands.io.formats.envi.map_info import map_fields


@pytest.mark.parametrize("name", ["gdal_tiled.tif", "gdal_strips.tif"])
def test_a_geotiff_with_overviews_is_scaled_masked_and_placed(written, centres, name):
    row, column, band = np.indices((40, 35, 4))
    expected = (1 + 40 * row + 7 * column + band) * [1, 2, 1, 0.5] + [0, 0, 3, 0]
    expected[:16, :16] = np.nan
    (cube,) = open_cubes(written / name)
    assert_array_equal(cube.read(), expected)
    assert_array_equal(cube.read(slice(13, 34), [3, 1]), expected[13:34, :, [3, 1]])
    assert (cube.wavelengths.tolist(), cube.unit) == (centres, "nm")
    grid = "1.0, 1.0, 500000.0, 4400000.0, 20.0, 30.0"
    stated = map_fields(cube.georeference)["map info"]
    assert stated == f"UTM, {grid}, 16, North, WGS-84, units=Meters"


@pytest.mark.parametrize(
    "options",
    [
        {"photometric": "minisblack", "compression": "lzw", "rowsperstrip": 2},
        {"photometric": "minisblack", "bigtiff": True, "byteorder": ">", "metadata": None},
        {"photometric": "minisblack", "planarconfig": "separate"},
        {"photometric": "minisblack", "tile": (16, 16)},
        {"photometric": "minisblack", "ome": True},
        {"imagej": True, "metadata": {"axes": "TYX"}},
        {"imagej": True, "truncate": True},
    ],
    ids=str,
)
def test_pages_or_planes_are_bands(tmp_path, plain, options):
    tifffile.imwrite(tmp_path / "c.tif", plain.transpose(2, 0, 1), **options)
    strip = open_cubes(tmp_path / "c.tif")[0].read(slice(1, 4), [3, 0])
    assert_array_equal(strip, plain[1:4, :, [3, 0]])


def test_wavelengths_reveal_an_array_that_was_saved_a_row_a_page(tmp_path, plain, centres):
    tifffile.imwrite(tmp_path / "c.tif", plain, photometric="minisblack")
    assert_array_equal(read_cube(tmp_path / "c.tif", wavelengths=centres).data, plain)
    assert_array_equal(read_cube(tmp_path / "c.tif", axes="row,column,band").data, plain)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_a_hyperstack_is_a_time_series(tmp_path, plain, kind):
    series = np.stack([plain, plain + 500]).transpose(0, 3, 1, 2)
    tifffile.imwrite(tmp_path / "c.tif", series, metadata={"axes": "TCYX"}, **{kind: True})
    assert_array_equal(read_cube(tmp_path / "c.tif", frame=1).data, plain + 500)


def test_imagej_slice_labels_give_the_centres(tmp_path, plain, centres):
    labels = {"Labels": [f"{centre} nm" for centre in centres]}
    tifffile.imwrite(tmp_path / "c.tif", plain.transpose(2, 0, 1), imagej=True, metadata=labels)
    assert read_cube(tmp_path / "c.tif").wavelengths.tolist() == centres


def test_a_gdal_sidecar_adds_its_no_data_value(tmp_path, save, plain):
    tifffile.imwrite(tmp_path / "c.tif", plain, photometric="minisblack", planarconfig="contig")
    band = '<PAMRasterBand band="1"><NoDataValue>1.0E+00</NoDataValue></PAMRasterBand>'
    save(f"<PAMDataset>{band}</PAMDataset>", "c.tif.aux.xml")
    assert_array_equal(read_cube(tmp_path / "c.tif").data, np.where(plain == 1, np.nan, plain))


def test_a_file_cut_between_pages_does_not_just_lose_bands(tmp_path, save, plain):
    for band in range(4):
        tifffile.imwrite(tmp_path / "c.tif", plain[:, :, band], append=True)
    with tifffile.TiffFile(tmp_path / "c.tif") as tiff:
        cut = tiff.pages[3].offset
    with pytest.raises(InputError, match="truncated"):
        open_cubes(save((tmp_path / "c.tif").read_bytes()[:cut], "cut.tif"))
