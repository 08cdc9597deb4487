import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmbands import InputError, read_spectrum


def jcamp(table, count=6, title="test", form="XYDATA=(X++(Y..Y))"):
    return (
        f"##TITLE={title}\n##JCAMP-DX=4.24 $$ note\n##X_UNITS=1/CM\n##YUNITS=Transmittance\n"
        f"##FIRSTX=1000\n##LASTX=995\n##YFACTOR=0.5\n##NPOINTS={count}\n##{form}\n{table}\n##END=\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        jcamp("1000 10 12 14\n997 14 14 -55 $$ plain"),
        jcamp("1000 1.0E+01 1.2E1 1.4e1, 14, 14, -5.5E+001"),
        jcamp("1000+10+12+14+14+14-55"),
        jcamp("1000A0A2A4A4A4e5"),
        jcamp("1000A0A2A4Ue5"),
        jcamp("1000A0KT\n$$ note\n998A4%To9\n995e5"),
        jcamp("1000A0KK\n998A4Uo9\n995@"),
        jcamp("1000,10; 999,12\n998,14 997,14 996,14 995,-55", form="XYPOINTS=(XY..XY)"),
        jcamp("1000 10 12 14 14 14 -55").replace("\n", "\r") + "\x1a",
    ],
)
def test_every_jcamp_compression_gives_the_same_spectrum(save, text):
    spectrum = read_spectrum(save(text))
    assert_allclose(spectrum.wavelengths, [1000, 999, 998, 997, 996, 995])
    assert spectrum.values.tolist() == [5, 6, 7, 7, 7, -27.5]
    assert (spectrum.unit, spectrum.quantity) == ("cm-1", "transmittance")


def test_e_is_a_squeezed_digit_when_the_count_says_so(save):
    assert read_spectrum(save(jcamp("1000E2\n995E4", count=2))).values.tolist() == [26, 27]


def test_a_compound_file_asks_which_block(save):
    blocks = jcamp("1000 2 4", 2, "water") + jcamp("1000 6 8", 2, "Acetic acid")
    path = save(f"##TITLE=both\n##BLOCKS=2\n{blocks}##END=")
    for block in (2, "2", "acetic acid"):
        assert read_spectrum(path, block=block).values.tolist() == [3, 4]
    for block in (None, 0, 3, "ethanol"):
        with pytest.raises(InputError, match=r"'block'.*1 \(water\), 2 \(Acetic acid\)"):
            read_spectrum(path, block=block)


@pytest.mark.parametrize(
    ("text", "unit", "quantity"),
    [
        ("900 0.5\n800.5   2\n", None, None),
        ("Points,2\n900,0.5\n800.5,2\nSum,2.5", None, None),
        ("id,nm,Abs,note\na,900,0.5,ok\nb,800.5,2,weak", "nm", "absorbance"),
        ("900, 0.5\n800.5, 2\n", None, None),
        ("900,0 0,5\n800,5 2,0\n", None, None),
        ("Wellenzahl (cm-1);%T;\n900;0,5;\n;;\n800,5;2;\n", "cm-1", "transmittance"),
        ("# Wavelength (µm) Absorbance\n900 0.5\n800.5 2\n", "um", "absorbance"),
        (",wavelength_nm,reflectance\n0,900,0.5\n1,800.5,2\n", "nm", "reflectance"),
        ("Radiance (W/m2/sr/um),Wavelength\n0.5,900\n2,800.5\n", None, None),
        (
            "X Units: nm\nY Units: Reflectance\n>>>Begin\n900\t0.5\n800.5\t2\n>>>End",
            "nm",
            "reflectance",
        ),
    ],
)
def test_columns_of_text_give_their_values_unit_and_quantity(save, text, unit, quantity):
    spectrum = read_spectrum(save(text))
    assert (spectrum.wavelengths.tolist(), spectrum.values.tolist()) == ([900, 800.5], [0.5, 2])
    assert (spectrum.unit, spectrum.quantity) == (unit, quantity)


def test_a_column_is_chosen_by_its_heading(save):
    path = save("nm,a,b\n400,1,2\n410,3,\n420,5,-1.23e34\n430,7,8")
    assert_array_equal(read_spectrum(path, block="b").values, [2, np.nan, np.nan, 8])


def test_a_library_applies_its_offset_scale_and_no_data(save):
    data = save(b"skip" + np.array([[1, 2, 3], [50, -1, 70]], ">i2").tobytes(), "lib.sli")
    header = save(
        "ENVI\nfile type = ENVI Spectral Library\nsamples = 3\nlines = 2\nbands = 1\n"
        "data type = 2\nbyte order = 1\nheader offset = 4\nreflectance scale factor = 100\n"
        "data ignore value = -1\nspectra names = {a, b c}\nwavelength = {1, 2, 2.5}\n"
        "wavelength units = Micrometers",
        "lib.hdr",
    )
    for path in (data, header):
        spectrum = read_spectrum(path, block="b c")
        assert_array_equal(spectrum.values, [0.5, np.nan, 0.7])
        assert (spectrum.wavelengths.tolist(), spectrum.unit) == ([1, 2, 2.5], "um")
        assert (spectrum.quantity, spectrum.files) == ("reflectance", (header, data))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (jcamp("1000 1 2 3"), "3 points but ##NPOINTS is 6"),
        (jcamp("1000A0KK\n998A5Uo9"), "line 11 .* check value"),
        (jcamp("1000A0s99999999999"), "repeat count"),
        (jcamp("1000A0s9999999999", count=10**11), "from 1 to"),
        (jcamp("1000 1 2 3 4 5 6").replace("##END=", ""), "no ##END"),
        (jcamp("1000,1", form="PEAK TABLE=(XY..XY)"), "Peak tables"),
        ("400,1\n410,x\n420,3", "row 2, column '2': 'x'"),
        ("400,x\n410,2\n420,3", "row 1, column '2': 'x'"),
        ("400,1\n410,2\n420", "row 3 has 1 cell"),
        ("1 250,5;1\n950;2\n900;3", "row 1, column '1'"),
        ("nm,A\nabout 400,1\n410,2\n420,3", "row 2, column 'nm'"),
        ("400,1\n410,2\n,3", "point 3 has no wavelength"),
        ("nm,A\n400,1\n#REF!,2\n420,3", "row 3, column 'nm'"),
        ("400,1,2\n410,3,4", "holds 2 spectra"),
        ("400\n410\n420", "two columns"),
    ],
)
def test_a_faulty_spectrum_is_refused_with_its_cause(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_spectrum(save(text))


@pytest.mark.parametrize("values", [(0.5, 0.25), (50, 25)])
def test_a_space_may_follow_the_comma_after_a_whole_number(tmp_path, values):
    (tmp_path / "c.csv").write_text("nm, transmission\n750, {}\n755, {}\n".format(*values))
    spectrum = read_spectrum(tmp_path / "c.csv")
    assert (spectrum.wavelengths.tolist(), tuple(spectrum.values)) == ([750, 755], values)
    assert (spectrum.unit, spectrum.quantity) == ("nm", "transmittance")
