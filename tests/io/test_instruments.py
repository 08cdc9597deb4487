"""The files of point spectrometers, whole and damaged."""

import struct

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from numpy.testing import assert_allclose

from svmbands import InputError, read_cube, read_spectrum
from svmbands.io.formats import fits as fits_format
from tests.io import vendors
from tests.io.vendors import VALUES, WHITE

FILES = {
    "a.asd": (vendors.asd(), 350, "nm", "reflectance"),
    "raw.asd": (vendors.asd(version=8, kind=0), 350, "nm", "reflectance"),
    "a.000": (vendors.asd(version=1), 350, "nm", "reflectance"),
    "a.SPA": (vendors.omnic(kind=16), 4000, "cm-1", "transmittance"),
    "a.spc": (vendors.spc(), 4000, "cm-1", "absorbance"),
    "short.spc": (vendors.spc(dtype="i2", exponent=1), 4000, "cm-1", "absorbance"),
    "listed.spc": (
        vendors.spc(dtype="i4", exponent=3, axis=WHITE.astype("<f4").tobytes()),
        8,
        "cm-1",
        "absorbance",
    ),
    "a.0": (vendors.opus(), 4000, "cm-1", "absorbance"),
}


def read(folder, name, content, **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_spectrum(folder / name, **options)


@pytest.mark.parametrize("name", FILES)
def test_a_whole_file_gives_its_values(tmp_path, name):
    spectrum = read(tmp_path, name, FILES[name][0])
    assert_allclose(spectrum.values, VALUES)
    assert (spectrum.wavelengths[0], spectrum.unit, spectrum.quantity) == FILES[name][1:]


@pytest.mark.parametrize("name", FILES)
def test_a_cut_file_is_refused_or_lacks_nothing(tmp_path, name):
    content, refused = FILES[name][0], 0
    for end in range(len(content)):
        try:
            assert_allclose(read(tmp_path, name, content[:end]).values, VALUES)
        except InputError:
            refused += 1
    assert refused > 0.85 * len(content)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_size_or_place_is_refused_or_harmless(tmp_path, name):
    """No format has a checksum, so a changed value can only change itself."""
    content, rng = FILES[name][0], np.random.default_rng(0)
    for _ in range(500):
        damaged, at = bytearray(content), rng.integers(len(content) - 4) & ~1
        damaged[at : at + 4] = struct.pack("<i", rng.choice([-1, -4, 2**31 - 1, 2**24, -(2**18)]))
        try:
            values = read(tmp_path, name, damaged).values
        except InputError:
            continue
        wrong = ~np.isclose(values, VALUES)
        # A file's scale factor is a value too.
        assert wrong.sum() <= 2 or np.ptp(values / VALUES) <= 1e-6 * abs(values[0])


def test_counts_without_a_white_reference_are_no_reflectance(tmp_path):
    spectrum = read(tmp_path, "a.asd", vendors.asd(has_white=False))
    assert spectrum.quantity is None
    assert_allclose(spectrum.values, VALUES * WHITE)


def test_block_picks_one_of_several(tmp_path):
    assert_allclose(read(tmp_path, "a.spc", vendors.spc(WHITE, VALUES), block=2).values, VALUES)
    assert_allclose(read(tmp_path, "a.0", vendors.opus(), block="sample signal").values, WHITE)


def test_cross_sections_at_two_temperatures_with_fields_that_touch(tmp_path):
    values = 1e-19 * np.append(np.arange(1, 13), -0.5)
    text = vendors.hitran(2 * values, 220) + vendors.hitran(values, first=12_000)
    with pytest.raises(InputError, match=r"220 K.*296 K"):
        read(tmp_path, "sf6.txt", text)
    spectrum = read(tmp_path, "sf6.txt", text, block=2)
    assert_allclose(spectrum.values, values)
    assert_allclose(spectrum.wavelengths, np.linspace(12_000, 12_010, 13))
    with pytest.raises(InputError, match="10 values"):
        read(tmp_path, "cut.xsc", text[:-102], block=2)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.sp", b"PEPE2D constant interval", "PerkinElmer.*CSV"),
        ("a.hcc", b"TC\0\1", "Telops.*ENVI"),
        ("a.spc", b"\0M\0\0", "old Galactic"),
        ("a.jws", b"\xd0\xcf\x11\xe0\0", "JASCO"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, name, content)
    with pytest.raises(InputError, match=words):
        read_cube(tmp_path / name)


@pytest.mark.parametrize(("kind", "unit"), [(fits.ImageHDU, "um"), (fits.CompImageHDU, "Angstrom")])
def test_fits_has_the_values_and_the_axis_that_astropy_gives(tmp_path, plain, kind, unit):
    counts = (100 * plain).astype("u2")
    image = kind(counts.transpose(2, 0, 1))
    image.header.update(CTYPE3="WAVE-LOG", CUNIT3=unit, CRVAL3=5000.0, CDELT3=40.0, CRPIX3=2)
    fits.HDUList([fits.PrimaryHDU(), image]).writeto(path := tmp_path / "cube.fits")
    cube, metres = read_cube(path), WCS(image.header).spectral.pixel_to_world_values(range(4))
    assert_allclose(cube.data, counts)
    assert_allclose(cube.wavelengths, metres * {"um": 1e6, "nm": 1e9}[cube.unit])
    path.write_bytes(path.read_bytes()[:-2870])
    with pytest.raises(InputError, match=r"truncated|damaged"):
        read_cube(path)


def test_fits_without_its_extra_gives_the_command(tmp_path, plain, monkeypatch):
    fits.writeto(tmp_path / "cube.fits", plain)
    monkeypatch.setattr(fits_format, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'svmbands\[fits]'"):
        read_cube(tmp_path / "cube.fits")


def test_columns_under_numbered_headings_are_no_cross_sections(tmp_path):
    text = "nm 1.5 2.5 3.5\n" + "".join(f"{nm:.1E} 1.0E-01 2.0E-01 3.0E-01\n" for nm in (400, 500))
    assert read(tmp_path, "a.txt", text, block=2).wavelengths.tolist() == [400, 500]
