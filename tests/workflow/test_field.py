"""Field recordings with known truth: shake, traffic, weather, mixtures and untrained gases."""

import numpy as np
import pytest
from scipy import ndimage

from svmbands import predict, read_cube
from svmbands.core import image
from svmbands.errors import InputError
from tests.gas import field
from tests.gas.trials import (
    GASES,
    falsely_named,
    kept_pixels,
    mapped,
    marked_in_overlap,
    named_as,
    releases_config,
    save_spectrum,
    stack,
)
from tests.workflow.helpers import run_rules, save_envi, summary_of

SITE = {"scene_seed": 30, "size": 64}
TROUBLES = {
    "SF6": {"intruder": "vehicle"},
    "NH3": {"intruder": "dust"},
    "methanol": {"jitter": 1.5},
}
ONE_PAIR = {"pairs": [["SF6", "NH3"]]}


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """The output folder, and each release's truth."""
    folder, releases, truths = tmp_path_factory.mktemp("trial"), {}, {}
    for gas, trouble in TROUBLES.items():
        entry, truth = releases_config(folder, [gas], **SITE, **trouble)
        releases, truths = releases | entry, truths | truth
    config = {"references": {gas: save_spectrum(folder, gas)["spectrum"] for gas in GASES[1:]}}
    config |= {"bands": {"shared": 8, "keep": 2}, "detection": {"contrast": 8}}
    return run_rules(folder, releases=releases, **config, **ONE_PAIR), truths


@pytest.fixture
def map_of(trial, tmp_path):
    def run(gas, **options):
        release = field.render(gas, 1, **SITE | {"frames": 2, "clear": 3} | options)
        return mapped(trial[0] / "model.h5", tmp_path / "cubes", release), release

    return run


def codes(results):
    return {warning.code for result in results for warning in result.warnings}


@pytest.mark.parametrize("gas", GASES)
def test_only_the_plume_is_learned_and_intruders_are_counted(trial, gas):
    output, release = trial[0], trial[1][gas]
    kept = kept_pixels(output, gas, release)
    assert (release.snr[kept] >= 0.5).mean() >= 0.95
    assert kept[release.snr >= 5].mean() >= 0.85
    sources = [each for each in summary_of(output)["sources"] if each["name"].startswith(gas)]
    counted = sum(each["intruder_pixels"] for each in sources)
    assert release.nuisance.sum() / 2 <= counted <= 2 * release.nuisance.sum()


def test_the_run_has_no_warning_and_its_bands_suffice_for_mixtures(trial):
    summary = summary_of(trial[0])
    assert summary["warnings"] == []
    assert summary["detection"]["mixtures"] == {"told_from_intruders": True, "bands_needed": 8}
    assert "tell a mixture from an intruder" in (trial[0] / "report.html").read_text()


@pytest.mark.parametrize(
    ("gas", "options"),
    [
        ("SF6", {"jitter": 1.5, "intruder": "vehicle"}),
        ("NH3", {"pan": 0.7}),
        ("methanol", {"intruder": "dust"}),
        ("NH3", {"intruder": "cloud"}),
        ("SF6", {"strength": 5}),
        ("methanol", {"jitter": 1.0, "clear": 0, "frames": 4}),
    ],
    ids=str,
)
def test_a_trained_gas_is_named_and_nothing_else(map_of, gas, options):
    results, release = map_of(gas, **options)
    assert named_as([gas], results, release) >= 0.95
    assert falsely_named(results, release) <= 0.002
    assert codes(results) == set()


@pytest.mark.parametrize("intruder", ["vehicle", "dust"])
def test_an_intruder_is_unknown_also_in_strips(map_of, monkeypatch, intruder):
    monkeypatch.setattr(image, "STRIP_VALUES", 64 * 8 * 4 * 20)
    results, release = map_of(None, intruder=intruder)
    assert results[0].names == ["background", *GASES, "unknown"]
    change = np.linalg.norm(release.frames - release.clear.mean(axis=0), axis=3) / field.NESR
    assert (stack(results, "classes")[release.nuisance & (change > 15)] == 4).mean() >= 0.95
    assert falsely_named(results, release) <= 0.002


@pytest.mark.parametrize("gas", ["R134a", "ethylene"])
def test_an_untrained_gas_is_unknown(map_of, gas):
    results, release = map_of(gas)
    assert named_as(GASES, results, release) <= 0.1
    assert named_as(["unknown"], results, release) >= 0.5


def test_both_gases_of_a_mixture_are_present_and_measured(map_of):
    results, release = map_of(("NH3", "methanol"))
    both, third = marked_in_overlap(results, release)
    assert both >= 0.9
    assert third <= 0.05
    overlap = np.all([snr >= 5 for snr in release.snr_alone.values()], axis=0)
    assert (stack(results, "classes") == release.label)[overlap].mean() > 0.8
    for gas, true in release.cl.items():
        ratios = stack(results, "amounts", gas)[overlap] / true[overlap]
        assert np.nanmedian(ratios) == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, set()),
        ({"gain": 1.1}, set()),
        ({"gain": 10}, None),
        ({"gain": 0.5}, None),
        ({"offset": 1.5}, {"bands-differ"}),
        ({"turn": 3}, {"camera-moved"}),
    ],
    ids=str,
)
def test_cubes_unlike_the_training_cubes_are_mended_or_refused(trial, tmp_path, change, expected):
    release = trial[1]["SF6"]
    frame = ndimage.rotate(release.frames[0], change.get("turn", 0), reshape=False, mode="reflect")
    centres = release.wavenumbers + change.get("offset", 0)
    for name, cube in (("gas", frame), ("clear", release.clear[0])):
        save_envi(tmp_path / f"{name}.hdr", change.get("gain", 1) * cube, centres, "Wavenumber")
    cubes = {"cubes": tmp_path / "gas.hdr", "background": tmp_path / "clear.hdr"}
    if expected is None:
        with pytest.raises(InputError, match=f"about {change['gain']} times as large"):
            predict(trial[0] / "model.h5", **cubes)
        return
    results = predict(trial[0] / "model.h5", **cubes, output=tmp_path / "maps")
    assert codes(results) == expected
    written = read_cube(tmp_path / "maps" / "gas_present.hdr").data
    np.testing.assert_array_equal(written, np.dstack(list(results[0].present.values())))


def test_swapped_references_and_a_misfiled_cube_are_not_the_gas(tmp_path):
    releases = releases_config(tmp_path, frames=3, clear=2, **SITE)[0]
    releases["methanol"]["cubes"] = ["methanol_cubes_*.hdr", "SF6_cubes_3.hdr"]
    releases["SF6"]["cubes"] = "SF6_cubes_[12].hdr"
    spectra = [save_spectrum(tmp_path, gas)["spectrum"] for gas in ("NH3", "SF6")]
    config = {"references": dict(zip(GASES, spectra, strict=False)), **ONE_PAIR}
    config["bands"] = {"shared": 3, "keep": 2}
    with pytest.raises(InputError, match=r"off its reference spectrum.*cannot give its limit"):
        run_rules(tmp_path, releases=releases, **config)
    for entry in spectra:  # as a shape alone, it gives no amounts
        rows = (tmp_path / entry).read_text().partition("\n")[2]
        (tmp_path / entry).write_text(f"cm-1,absorbance\n{rows}")
    output = run_rules(tmp_path, curve=[4, 8], releases=releases, **config)
    summary = summary_of(output)
    messages = [each["message"] for each in summary["warnings"] if each["code"] == "not-the-gas"]
    starts = "The plume of SF6", "The plume of NH3", "SF6_cubes_3.hdr shows a gas unlike"
    assert all(text.startswith(start) for text, start in zip(messages, starts, strict=True))
    assert not summary["detection"]["mixtures"]["told_from_intruders"]
    assert summary["detection"]["mixtures"]["bands_needed"] == 8
    assert "3 kept bands are too few" in (output / "report.html").read_text()
