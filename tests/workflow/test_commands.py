import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from svmbands.cli.main import main
from svmbands.study.load import load_study
from tests.workflow.helpers import save_envi, save_release, save_scene, save_table


def invoke(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_help_loads_no_heavy_library():
    code = (
        "import sys, svmbands.cli.main; print({'numpy', 'sklearn', 'snakemake'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert "predict" in invoke("--help")


def test_init_finds_releases_and_their_backgrounds(tmp_path):
    for gas, name in enumerate(["NO", "acid [50%]: #1"]):
        save_release(tmp_path / name, 0, gas, size=16)
    assert "4 taken to be plume-free" in invoke("init", tmp_path)
    releases = load_study(tmp_path / "config.yaml").input.sources.values()
    assert [(r.name, len(r.cubes), len(r.background)) for r in releases] == [
        ("NO", 4, 4),
        ("acid [50%]: #1", 4, 4),
    ]


def test_init_finds_a_scene_and_never_overwrites(tmp_path):
    save_scene(tmp_path)
    invoke("init", tmp_path)
    assert load_study(tmp_path / "config.yaml").classes == ["1", "2", "3"]
    (tmp_path / "config.yaml").write_text("mine")
    assert "will not be overwritten" in invoke("init", tmp_path, status=1)
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_init_finds_a_tables_label_and_group(tmp_path):
    save_table(tmp_path / "spectra.tsv")
    invoke("init", tmp_path)
    table = load_study(tmp_path / "config.yaml").settings.table
    assert (table.label, table.group) == ("kind", "sample")


def test_init_does_not_pass_off_the_demo_for_data_it_cannot_use(tmp_path):
    save_envi(tmp_path / "alone.hdr", np.ones((3, 3, 20)))
    assert "no label image" in invoke("init", tmp_path, status=1)
    assert not (tmp_path / "config.yaml").exists()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cube.hdr", ["48 rows × 48 columns × 8 bands", "float64", "400 to 750 nm", "0.0 %"]),
        ("labels.npy", ["label 3", "768 pixels"]),
        ("t.tsv", ["120 spectra", "6 bands from 400 to 450 nm", "kind: 2 different"]),
    ],
)
def test_inspect_tells_how_a_file_is_read(tmp_path, name, words):
    save_scene(tmp_path)
    save_table(tmp_path / "t.tsv")
    told = invoke("inspect", tmp_path / name)
    assert all(word in told for word in words)


def test_inspect_plots_into_a_new_file_only(tmp_path):
    save_scene(tmp_path)
    arguments = "inspect", tmp_path / "cube.hdr", "--plot", tmp_path / "look.png"
    invoke(*arguments)
    assert (tmp_path / "look.png").read_bytes().startswith(b"\x89PNG")
    assert "will not be overwritten" in invoke(*arguments, status=1)
    assert "gone.hdr" in invoke("inspect", tmp_path / "gone.hdr", status=1)
