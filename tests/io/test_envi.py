import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import spectral
import tifffile
from numpy.testing import assert_array_equal

from svmbands import InputError, read_cube
from svmbands.core.bands import Bands
from svmbands.files.outliers import read_screened
from svmbands.io.cube import open_cubes
from svmbands.io.formats.envi.write import write_classification, write_cube
from svmbands.io.labels import read_labels

HEADER = (
    "ENVI\nsamples = 5\nlines = 6\nbands = 4\ndata type = 2\ninterleave = bip\nbyte order = 0\n"
)


@pytest.fixture
def pair(save, plain):
    def write(extra="", header="cube.hdr", data="cube.img"):
        save(plain.tobytes(), data)
        return save(HEADER + extra, header)

    return write


@pytest.mark.parametrize(
    ("header", "data"),
    [
        ("cube.img.hdr", "cube.img"),
        ("CUBE.HDR", "CUBE.IMG"),
        ("CUBE.HDR", "cube.raw"),
        ("cube.hdr", "cube"),
        ("run.1.hdr", "run.1"),
        ("run.1.hdr", "run.1.spec"),
        ("é [1].hdr", "é [1].cue"),
    ],
)
def test_either_file_finds_the_other_among_sidecars(pair, save, plain, header, data):
    path = pair(header=header, data=data)
    for suffix in (".sta", ".png", ".xml"):
        save(plain.tobytes(), path.stem + suffix)
    for named in (path, path.with_name(data)):
        (cube,) = open_cubes(named)
        assert [file.name for file in cube.files] == [header, data]
        assert_array_equal(cube.read(), plain)


def test_a_data_file_with_its_own_header_is_no_rival(pair):
    pair(header="cube.raw.hdr", data="cube.raw")
    assert open_cubes(pair())[0].files[1].name == "cube.img"


def test_a_file_from_gdal_gives_its_centres_no_data_and_place(written, plain, centres):
    (cube,) = open_cubes(written / "gdal_envi.bil")
    assert_array_equal(cube.read(), np.where(plain == plain[1, 2, 3], np.nan, plain))
    assert (cube.wavelengths.tolist(), cube.unit) == (centres, "nm")
    assert cube.georeference["map info"].startswith("UTM, 1, 1, 500000, 4400000")


@pytest.mark.parametrize(
    ("extra", "expected", "unit"),
    [
        ("band names = {8 µm, 9 µm, 10 µm, 11.5 µm}", [8, 9, 10, 11.5], "um"),
        ("band names = {400, 410, 420, 430}", [400, 410, 420, 430], None),
        ("band names = {Band 1, Band 2, Band 3, Band 4}", None, None),
        ("band names = {1, 2, 3, 4}", None, None),
        ("wavelength =\n{1 2 3 4.5,}\nwavelength units = Unknown", [1, 2, 3, 4.5], None),
        ("wavelength = {10,20,30,40}\nwavelength units = Angstroms", [1, 2, 3, 4], "nm"),
        ("wavelength = {}", None, None),
    ],
)
def test_centres_are_found_however_they_are_given(pair, extra, expected, unit):
    cube = read_cube(pair(extra))
    assert (cube.wavelengths is None) == (expected is None)
    assert_array_equal(cube.wavelengths, expected)
    assert cube.unit == unit


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("lines = 3", "'lines' twice"),
        ("wavelength = {1, 2,\nfwhm = {1, 2}", "braces of 'wavelength'"),
        ("wavelength = {1, 2, x, 4}", "only numbers"),
        ("bbl = {1, 0}", "2 values for 4 bands"),
        ("reflectance scale factor = 0", "positive"),
        ("header offset = -4", "whole number"),
        ("file type = TIFF", "no cube.tif beside it"),
        ("file type = HDF", "annotates"),
    ],
)
def test_a_faulty_header_is_refused_with_its_cause(pair, extra, cause):
    with pytest.raises(InputError, match=cause):
        open_cubes(pair(extra))


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("450\n550.5\n650\n850.25\n", None),
        ("450, 550.5, 650, 850.25", None),
        ("450;550,5;650;850,25", None),
        ("band,wavelength_nm,fwhm_nm\n1,450,9\n2,550.5,9\n3,650,9\n4,850.25,9", "nm"),
        ("# Wavelength (µm)\n450\n550.5\n650\n850.25\n", "um"),
        ("1 450\n2 550.5\n3 650\n4 850.25", None),
        ("ENVI\nwavelength = {450, 550.5, 650, 850.25}\nwavelength units = nm", "nm"),
    ],
)
def test_a_wavelength_file_replaces_faulty_centres(pair, save, centres, text, unit):
    listed = save(text)
    (cube,) = open_cubes(pair("wavelength = {?}"), wavelengths=listed)
    assert (cube.wavelengths.tolist(), cube.unit, cube.files[-1]) == (centres, unit, listed)


def test_decimal_commas_in_a_wavelength_list_are_not_taken_for_two_columns(pair, save):
    with pytest.raises(InputError, match="decimal points"):
        open_cubes(pair(), wavelengths=save("450,5\n550,5\n650,5\n850,5"))


def test_saturated_values_are_masked_only_on_request(tmp_path):
    data = np.array([[[255, 254]]], np.uint8)
    write_cube(tmp_path / "c.hdr", data, bands=Bands(2))
    (cube,) = open_cubes(tmp_path / "c.hdr")
    assert_array_equal(cube.read(), data)
    assert_array_equal(read_screened(cube, slice(None), np.arange(2)), [[[np.nan, 254]]])


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
def test_a_strip_of_a_large_cube_needs_only_its_own_memory(tmp_path, interleave):
    data = np.random.default_rng(0).integers(0, 999, (300, 200, 100), dtype="i2")
    spectral.envi.save_image(tmp_path / "c.hdr", data, interleave=interleave, byteorder=1)
    (cube,) = open_cubes(tmp_path / "c.hdr")
    tracemalloc.start()
    strip = cube.read(slice(100, 110), [70, 3, 4])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(strip, data[100:110, :, [70, 3, 4]])
    assert peak < data.nbytes / 10


def test_a_file_cut_short_after_opening_is_refused(pair, save):
    (cube,) = open_cubes(pair())
    save(b"1234", "cube.img")
    with pytest.raises(InputError, match="truncated"):
        cube.read()


def test_an_open_cube_can_be_sent_to_another_process(pair, plain):
    assert_array_equal(pickle.loads(pickle.dumps(open_cubes(pair())[0])).read(), plain)


def test_reading_envi_imports_no_other_format_library(pair):
    code = "import sys, svmbands; svmbands.read_cube(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, pair()], text=True).split()
    assert not {"h5py", "scipy", "tifffile", "PIL"} & set(modules)


def test_a_written_cube_reads_back_here_and_in_spectral(tmp_path, plain, centres):
    path, data = tmp_path / "c.hdr", plain.astype(">f4")
    bands = Bands(len(centres), np.array(centres), "cm-1")
    write_cube(path, data, bands=bands, description="a {b}\nlines = 9")
    (cube,) = open_cubes(path)
    assert (cube.wavelengths.tolist(), cube.unit) == (centres, "cm-1")
    assert cube.description == "a (b) lines = 9"
    assert_array_equal(cube.read(), plain)
    assert_array_equal(spectral.open_image(str(path)).asarray(), plain)


@pytest.mark.parametrize("n_plain", [0, 300])
def test_awkward_class_names_leave_a_classification_readable(tmp_path, plain, n_plain):
    names = ["none", "1,2-dichloro", "{a}\nb", "; maïs", *map(str, range(n_plain))]
    path, classes = tmp_path / "c.hdr", 2 * plain[:, :, 1] % len(names)
    place = {"map info": "UTM, 1, 1, 5, 6, 20, 20, 16, North, WGS-84", "x start": "3"}
    colours = [(1, 2, 3)] * len(names)
    write_classification(
        path, classes, names=names, colours=colours, map_info=place, description=""
    )
    labels, other = read_labels(path), spectral.open_image(str(path))
    assert_array_equal(labels.values, classes)
    assert_array_equal(other.read_band(0), classes)
    assert list(labels.names.values())[:4] == ["none", "1;2-dichloro", "(a) b", "maïs"]
    assert len(other.metadata["class names"]) == len(names)
    assert open_cubes(path)[0].georeference == place


def test_a_tiff_is_opened_by_its_header_whose_centres_can_be_overridden(tmp_path):
    planes = np.arange(60, dtype="f4").reshape(2, 5, 6)
    tifffile.imwrite(tmp_path / "cube.tif", planes, planarconfig="separate")
    sizes = "ENVI\nfile type = TIFF\nsamples = 6\nlines = 5\nbands = 2\nwavelength units = nm\n"
    (header := tmp_path / "cube.hdr").write_text(sizes + "wavelength = {500, 600}\n")
    cube = read_cube(header)
    np.testing.assert_array_equal(cube.data, np.moveaxis(planes, 0, -1))
    assert cube.wavelengths.tolist() == [500, 600]
    header.write_text(sizes + "wavelength = {500, x}\n")
    assert read_cube(header, wavelengths=[510, 610], unit="nm").wavelengths.tolist() == [510, 610]
