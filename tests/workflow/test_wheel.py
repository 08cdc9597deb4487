"""The demo, run from a wheel that is installed far from the checkout."""

import json
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv

import numpy as np
import pytest
from packaging.requirements import Requirement
from ruamel.yaml import YAML

from svmbands import read_cube
from svmbands.report.answer.console import closing_lines
from svmbands.report.answer.number_text import percent
from svmbands.simulate.release import release_frames
from svmbands.study.load import load_study
from tests.workflow.helpers import ROOT, command, pixels_of, save_config, summary_of

SMALL = {"simulate": {"size": 80}, "pairs": [["GAA", "MeS"]], "bands": {"keep": 4, "shared": 5}}
WHOLE = pytest.param({}, marks=pytest.mark.whole_demo, id="whole")
whole_demo_only = pytest.mark.parametrize("demo", [WHOLE], indirect=True)


@pytest.fixture(scope="module", params=[pytest.param(SMALL, id="small"), WHOLE])
def demo(tmp_path_factory, request):
    home = tmp_path_factory.mktemp("wheel") / "with a space"
    built = command("--no-isolation", "--outdir", home, ROOT, module="build")
    assert built.returncode == 0, built.stderr
    venv.create(home / "env", symlinks=True)
    install = ["--python", home / "env/bin/python", "install", "--no-deps", "--no-index"]
    installed = command(*install, *home.glob("*.whl"), module="pip")
    assert installed.returncode == 0, installed.stderr
    # Borrow the dependencies; a plain path does not bring the editable checkout along.
    packages = home / "env/lib" / f"python3.{sys.version_info.minor}" / "site-packages"
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (home / "env/conda-meta").mkdir()  # as micromamba leaves it, with no `conda` command
    (home / "empty").mkdir()
    for step in ("init", "run"):
        result = subprocess.run(
            [home / "env/bin/svmbands", step], cwd=home / "empty", capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        if step == "init" and request.param:
            written = YAML(typ="safe").load(home / "empty" / "config.yaml")
            save_config(home / "empty", **written | request.param)
    assert "SIMULATED" in result.stdout
    return home / "empty" / "results" / "demo"


def test_the_checkout_and_the_wheel_do_not_redo_each_others_jobs(demo):
    folder = demo.parents[1]
    for script in folder.parent.glob("env/lib/*/site-packages/svmbands/_bundle/scripts/*/*.py"):
        script.touch()  # as if it were installed after the run
    installed = folder.parent / "env/bin"
    snakefile = next(folder.parent.glob("env/lib/*/site-packages/svmbands/_bundle/Snakefile"))
    for words in (
        [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-n"],
        [installed / "python", "-m", "snakemake", "-s", snakefile, "-n"],
        [installed / "svmbands", "run", "--", "-n"],
    ):
        result = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        assert "Nothing to be done" in result.stdout + result.stderr


def test_the_lower_bounds_exclude_the_wheels_of_hdf5_that_clash():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    bounds = {each.name: each.specifier for each in map(Requirement, needed)}
    assert "3.11.0" not in bounds["h5py"]
    assert "1.7.2" not in bounds["netCDF4"]


@whole_demo_only
def test_the_scene_yields_as_many_true_plume_pixels_as_the_study(demo):
    pixels, study = pixels_of(demo), load_study(demo.parents[1] / "config.yaml")
    job = study.job_settings()
    for source, count in zip(job["sources"], (12_700, 13_200, 12_000), strict=True):
        in_source = pixels["label"] == source.name
        frames = release_frames(source.gas, source.instrument, seed=job["seed"], turn=source.label)
        truth = np.array([frame.plume_signal for frame in frames][4:])
        frame = np.unique(pixels["source"][in_source], return_inverse=True)[1]
        assert in_source.sum() > 0.85 * count
        assert (
            truth[frame, pixels["row"][in_source], pixels["column"][in_source]] > 1
        ).mean() > 0.99


@whole_demo_only
def test_a_pair_keeps_few_bands_and_loses_under_a_point(demo):
    summary = summary_of(demo)
    shared = summary["shared"]
    assert len(summary["pairs"]) == 3
    for pair in summary["pairs"]:
        assert len(pair["kept"]) <= 6
        assert pair["accuracy"]["reduced"] >= pair["accuracy"]["full"] - 0.01 > 0.95
        assert pair["kept"] == (np.flatnonzero(pair["l1"]["weights"]) + 1).tolist()
    assert shared["best_full"]["loss"] <= 0.005
    assert min(each["cost"] for kept in shared["substitutes"] for each in kept["options"]) > -0.005


def test_the_weights_reproduce_the_accuracy(demo):
    summary, pixels = summary_of(demo), pixels_of(demo)
    assert (summary["simulated"], summary["warnings"]) == (True, [])
    spectra = pixels["spectra"] - pixels["spectra"].mean(axis=1, keepdims=True)
    spectra /= spectra.std(axis=1, keepdims=True)
    for pair in summary["pairs"]:
        assert set(np.flatnonzero(pair["weights"]) + 1) <= set(pair["kept"])
        tested = pixels["is_test"] & np.isin(pixels["label"], pair["classes"])
        first = spectra[tested] @ pair["weights"] + pair["bias"] > 0
        right = first == (pixels["label"][tested] == pair["classes"][0])
        assert right.mean() == pytest.approx(pair["accuracy"]["reduced"])
    assert set(pixels["source"][pixels["is_test"]]).isdisjoint(pixels["source"][~pixels["is_test"]])


def test_a_pair_also_shows_what_its_bands_give_alone(demo):
    alone = percent(summary_of(demo)["pairs"][0]["accuracy"]["sensor"])
    assert f"; {alone} % from those alone" in closing_lines(demo)
    assert "Alone, %" in (demo / "report.html").read_text()


def test_every_promised_file_is_written(demo):
    for figure in ("weights_GAA_vs_MeS", "spectra_GAA_vs_MeS", "accuracy", "plume_TEP", "curve"):
        assert (demo / "figures" / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
        assert (demo / "figures" / f"{figure}.png").read_bytes().startswith(b"\x89PNG")
    assert "Simulated data" in (demo / "report.html").read_text()
    assert all(log.read_text() for log in (demo / "logs").iterdir())


def test_no_band_is_a_substitute_for_two_kept_ones(demo):
    summary = summary_of(demo)
    for result in (summary["shared"], *summary["pairs"]):
        assert [each["band"] for each in result["substitutes"]] == result["kept"]
        options = [option["band"] for each in result["substitutes"] for option in each["options"]]
        assert 0 < len(options) == len(set(options))
    assert (
        "only the plume pixels that were detected with all bands"
        in (demo / "report.html").read_text()
    )


def test_the_wheel_holds_the_files_that_its_environment_names(demo):
    (bundle,) = demo.parents[2].glob("env/lib/*/site-packages/svmbands/_bundle")
    named = re.findall(r"- --\w+ (\S+)", (bundle / "environment.yml").read_text())
    assert named
    assert all((bundle / name).is_file() for name in named)


def keys(tree, path=""):
    """Every path of keys, without the names of classes and files."""
    if isinstance(tree, list):
        return {key for item in tree for key in keys(item, path)}
    if not isinstance(tree, dict) or path in ("/checksums", "/config"):
        return {path}
    names = {name: "*" if path == "/classes" else name for name in tree}
    return {key for name, item in tree.items() for key in keys(item, f"{path}/{names[name]}")}


def test_outputs_keep_all_that_format_1_had(demo):
    stored = ROOT / "tests" / "formats" / "1"
    assert keys(json.loads((stored / "summary.json").read_text())) <= keys(summary_of(demo))
    old, new = pixels_of(stored), pixels_of(demo)
    assert all(new[name].dtype == values.dtype for name, values in old.items())
    for table in stored.glob("*.csv"):
        header = table.read_text().splitlines()[0].removesuffix(",simulated")
        now = (demo / "tables" / table.name).read_text().splitlines()[0]
        assert now.startswith(header)
        assert now.endswith(",simulated,computed")


def test_the_manuals_predict_command_maps_the_demo(demo):
    (example,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/mapping.md").read_text(), re.DOTALL)
    folder = demo.parents[1]
    subprocess.run(f"../env/bin/{example}", shell=True, cwd=folder, check=True)
    classes = read_cube(folder / "maps" / "release_3_classes.hdr").data
    counts = np.bincount(classes.astype(int).ravel())
    assert counts[3] > 0.023 * classes.size
    assert counts[3] > 0.97 * counts[1:].sum()
