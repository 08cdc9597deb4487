"""Any input gives the right result or an InputError that names the file."""

import csv
import io
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from svmbands import InputError, read_cube, read_spectrum
from svmbands.io.labels import read_labels
from svmbands.io.table import read_layout, read_table

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DATA = Path(__file__).parent / "data"
FIELDS = {
    "samples": "5",
    "lines": "6",
    "bands": "4",
    "data type": "2",
    "interleave": "bip",
    "byte order": "0",
    "wavelength": "{450,\n550.5, 650,\n850.25}",
    "description": "{a = {b}\nlines = 2}",
}
JCAMP = "##TITLE=t\n##FIRSTX=1\n##LASTX=9\n##NPOINTS={}\n##XYDATA=(X++(Y..Y))\n{}\n##END=\n"
PIECES = [*'{}=,;."\n\t -+#$?019EeJs%@µ\0', "##", "nan", "1e999", "9" * 30, "##END=", "##TITLE="]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = (
            text[:at] + draw(st.sampled_from(["", *PIECES])) + text[at + draw(st.integers(0, 4)) :]
        )
    return text


def result_or_none(read, path):
    """A refusal counts only if a parser raised it, and not the net for library failures."""
    try:
        return read(path)
    except InputError as error:
        assert path.stem in str(error)
        assert "cannot be read as" not in str(error)
        return None


@seeded
@given(
    keys=st.permutations(list(FIELDS)),
    spell=st.sampled_from([str.lower, str.upper, str.title]),
    equals=st.sampled_from(["=", " = ", "\t=  "]),
    end=st.sampled_from(["\n", "\r\n", "\r", " \n\n", "\n; bands = 9\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_the_layout_of_a_header_changes_nothing(
    save, plain, centres, keys, spell, equals, end, encoding
):
    save(plain.tobytes(), "cube.img")
    text = "ENVI" + "".join(end + spell(key + equals + FIELDS[key]) for key in keys)
    cube = read_cube(save(text, "cube.hdr", encoding))
    assert_array_equal(cube.data, plain)
    assert cube.wavelengths.tolist() == centres


@seeded
@given(text=damaged("ENVI\n" + "".join(f"{key} = {value}\n" for key, value in FIELDS.items())))
def test_a_damaged_header_gives_the_right_shape_or_a_refusal(save, plain, text):
    save(plain.tobytes(), "cube.img")
    cube = result_or_none(read_cube, save(text, "cube.hdr"))
    assert cube is None or cube.data.shape == plain.shape


def squeeze(number, positive, negative=""):
    digits = str(abs(number))
    return (negative if number < 0 else positive)[int(digits[0])] + digits[1:]


@seeded
@given(
    values=st.lists(st.integers(-2, 2) | st.integers(-(10**9), 10**9), min_size=2, max_size=40),
    width=st.integers(1, 20),
)
def test_difference_compression_round_trips(save, values, width):
    lines = []
    for start in range(0, len(values), width):
        line = f"{start}" + squeeze(values[start], "@ABCDEFGHI", " abcdefghi")
        for step, run in groupby(b - a for a, b in pairwise(values[start : start + width + 1])):
            count = len(list(run))
            line += squeeze(step, "%JKLMNOPQR", " jklmnopqr")
            line += squeeze(count, " STUVWXYZs") if count > 1 else ""
        lines.append(line)
    spectrum = read_spectrum(save(JCAMP.format(len(values), "\n".join(lines))))
    assert spectrum.values.tolist() == values


@seeded
@given(text=damaged(JCAMP.format(6, "1A0KT\n3A4%To9\n6e5")) | damaged("nm,T\n1,2\n3,4.5\n6,7\n"))
def test_a_damaged_spectrum_is_whole_or_refused(save, text):
    spectrum = result_or_none(read_spectrum, save(text))
    if spectrum is not None:
        assert spectrum.wavelengths.shape == spectrum.values.shape
        assert np.isfinite(spectrum.wavelengths).all()


@seeded
@given(
    rows=st.lists(
        st.tuples(
            st.text('aNé1 ,;"', min_size=1, max_size=6).map(str.strip).filter(bool),
            st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=3),
        ),
        min_size=1,
        max_size=5,
    ),
    dialect=st.sampled_from([(",", "."), ("\t", "."), (";", "."), (";", ",")]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_table_round_trips_in_every_dialect(save, rows, dialect, quoting, encoding):
    stream, (separator, mark) = io.StringIO(), dialect
    writer = csv.writer(stream, delimiter=separator, quoting=quoting)
    for label, values in [("type", [400, 410.5, 420]), *rows]:
        writer.writerow([label, *(repr(value).replace(".", mark) for value in values)])
    table = read_table(save(stream.getvalue(), encoding=encoding), label="type")
    assert list(zip(table.labels, table.spectra.tolist(), strict=True)) == rows


@seeded
@given(text=damaged('type,400,410,420\na,1,2.5,3\n"b",4,5,6\n'))
def test_a_damaged_table_is_whole_or_refused(save, text):
    result_or_none(read_layout, save(text))
    table = result_or_none(partial(read_table, label="type"), save(text))
    assert table is None or table.spectra.shape == (len(table.labels), len(table.wavelengths))


@pytest.mark.parametrize(
    "name",
    [
        "cases/mat5_plain/cube.mat",
        "cases/npz_band_first/cube.npz",
        "cases/tiff_pages/cube.tif",
        "cases/tiff_pages_appended/cube.tif",
        "cases/envi_bbl/expected.npy",
        "written/gdal_tiled.tif",
        "written/struct73.mat",
    ],
)
def test_a_truncated_cube_is_never_read_as_another(save, name):
    whole, content = read_cube(DATA / name), (DATA / name).read_bytes()
    for length in range(0, len(content), len(content) // 37):
        try:
            cube = read_cube(save(content[:length], "cut"))
        except InputError as error:
            assert "cut" in str(error)
        else:
            assert_array_equal(cube.data, whole.data)


@pytest.mark.parametrize("read", [read_cube, read_labels, read_spectrum, read_layout])
def test_missing_empty_and_foreign_files_are_refused(tmp_path, save, read):
    (tmp_path / "bare").mkdir()
    refusals = {
        tmp_path / "absent.hdr": "does not exist",
        tmp_path / "bare": "is a folder|holds no spectra",
        save(b"", "empty.h5"): "is empty",
        save(bytes(range(256)), "noise.bin"): "noise.bin",
        save("<html>Not found</html>", "page.mat"): "page.mat",
    }
    for path, cause in refusals.items():
        with pytest.raises(InputError, match=cause):
            read(path)
