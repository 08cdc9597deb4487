"""The spectra of gases: their units, and what is refused before any job."""

import numpy as np
import pytest

from svmbands import InputError
from svmbands.study.load import load_study
from tests.workflow.helpers import MICRONS, save_config, save_envi, save_table

WAVENUMBERS = np.arange(700.0, 1400, 2)
LINE = 1e-3 * np.exp(-(((WAVENUMBERS - 1000) / 60) ** 2))  # per ppm·m, to base e
PER_PPM_M = "wavenumber (cm-1),absorption (1/(ppm m))"


def absorbers(study):
    return study.input.task.settings["physics"].gases


def study_with(folder, heading=PER_PPM_M, x=WAVENUMBERS, y=LINE, entry="gas.csv", **more):
    rows = np.column_stack([x, y])
    np.savetxt(folder / "gas.csv", rows, delimiter=",", header=heading, comments="")
    save_envi(folder / "clear.hdr", np.ones((more.pop("side", 30), 30, 20), dtype="f4"))
    gases = {"mine": {"spectrum": entry} | more.pop("gas", {})}
    library = {"gases": gases, "background": "clear.hdr"} | more.pop("library", {})
    return load_study(save_config(folder, library=library, **more))


@pytest.mark.parametrize(
    ("heading", "x", "y"),
    [
        ("Wavelength (µm),Absorption (per ppm m)", 1e4 / WAVENUMBERS, LINE),
        ("wavelength (nm),k [ppm-1 m-1]", 1e7 / WAVENUMBERS, LINE),
        ("WAVENUMBER,ABSORPTION (1/PPM-M)", WAVENUMBERS, LINE),
        ("cm-1,(micromol/mol)-1m-1 (base 10)", WAVENUMBERS, LINE / np.log(10)),
        ("cm-1,absorbance (1/(ppm m))", WAVENUMBERS, LINE / np.log(10)),
        ("wavenumber,absorbance\ncm-1,1/(ppm m)", WAVENUMBERS, LINE / np.log(10)),
        (f"{PER_PPM_M}\n-,-", WAVENUMBERS, LINE),
        ("cm-1,cross section (cm2/molecule)", WAVENUMBERS, LINE / 2.479e15),
    ],
)
def test_every_quantitative_unit_gives_the_same_gas(tmp_path, heading, x, y):
    (expected,) = absorbers(study_with(tmp_path))
    (gas,) = absorbers(study_with(tmp_path, heading, x, y))
    assert gas.unit == expected.unit == "ppm m"
    assert 0.9e-3 < expected.thin.max() < 1e-3
    np.testing.assert_allclose(gas.thin, expected.thin, atol=2e-6)


def test_a_jcamp_file_in_nists_unit_and_a_stated_quantity_are_quantitative(tmp_path):
    values = " ".join(map(str, (1e9 * LINE / np.log(10)).round().astype(int)))
    (tmp_path / "gas.jdx").write_text(
        "##TITLE=gas\n##JCAMP-DX=4.24\n##XUNITS=cm-1\n##YUNITS=(micromol/mol)-1m-1 (base 10)\n"
        f"##YFACTOR=1e-9\n##FIRSTX=700\n##LASTX=1398\n##NPOINTS=350\n##XYDATA=(X++(Y..Y))\n"
        f"700 {values}\n##END=\n"
    )
    (expected,) = absorbers(study_with(tmp_path))
    for entry in ("gas.jdx", {"file": "gas.csv", "quantity": "absorption-per-ppm-m"}):
        (gas,) = absorbers(study_with(tmp_path, "cm-1,k", entry=entry))
        np.testing.assert_allclose(gas.thin, expected.thin, atol=1e-8)


def test_a_shape_alone_counts_in_peak_optical_depth(tmp_path):
    (first,) = absorbers(study_with(tmp_path, "cm-1,absorbance", y=300 * LINE))
    (second,) = absorbers(study_with(tmp_path, "cm-1,%T", y=100 * np.exp(-900 * LINE)))
    assert first.unit == second.unit == "peak optical depth"
    assert 0.9 < first.thin.max() < 1
    np.testing.assert_allclose(first.thin, second.thin, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"x": WAVENUMBERS + 2000}, "misses all"),
        ({"heading": "cm-1,absorption (m2/g)"}, "unknown unit"),
        ({"heading": "energy (eV),absorbance"}, "unknown unit"),
        ({"y": 0 * LINE}, "no absorption"),
        ({"y": 1.0 * (WAVENUMBERS < 750)}, "no absorption"),
        ({"heading": "cm-1,y", "y": np.exp(-900 * LINE)}, "may be a transmittance"),
        ({"heading": "cm-1,absorbance", "gas": {"amount": [500, 4000]}}, "peak optical depth"),
        ({"gas": {"amount": [40, 5]}}, "least and the greatest"),
        ({"side": 5}, "105 pixels to train on.* needs 200"),
        ({"library": {"camera": "still"}}, "two or more cubes"),
        ({"library": {"contrast": 0}}, "as warm as the air"),
        ({"library": {"gases": ["sf6"]}}, "Did you mean 'SF6'"),
        ({"interferents": {"mine": "gas.csv"}}, "also a gas to find"),
        ({"detection": {"false_alarm_rate": 5}}, "detection.false_alarm_rate"),
        ({"split": {"by": "pixel"}}, "split.by"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_refused_with_its_cause(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        study_with(tmp_path, **options)


def test_a_spectrum_that_misses_some_bands_warns_and_is_zero_there(tmp_path):
    study = study_with(tmp_path, x=WAVENUMBERS[:170], y=LINE[:170])
    missed = WAVENUMBERS[169] < 1e4 / MICRONS
    ((code, message),) = ((each.code, each.message) for each in study.notices)
    assert code == "spectrum-incomplete"
    assert "1, 2, 3, 4, 5, 6, 7, 8, 9 (8, " in message
    assert ((absorbers(study)[0].thin > 0) == ~missed).all()


def test_built_in_gases_have_their_strengths_where_those_are_known(tmp_path):
    simulate = {"gases": ["SF6", "TEP"], "bands": {"from": "10 um", "to": "11 um", "count": 200}}
    known, unknown = absorbers(load_study(save_config(tmp_path, simulate=simulate)))
    assert known.thin.max() == pytest.approx(4.85e-2, rel=0.05)
    assert (known.unit, unknown.unit) == ("ppm m", "peak optical depth")


def test_settings_for_gases_are_refused_elsewhere(tmp_path):
    config = save_config(tmp_path, table=save_table(tmp_path / "t.tsv"), interferents=["SF6"])
    with pytest.raises(InputError, match="interferents: this is for gases"):
        load_study(config)
