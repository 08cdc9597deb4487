"""Later configs override earlier ones, and each keeps its own paths."""

import json
from pathlib import Path

import pytest

from svmbands import InputError, snakefile
from svmbands.study.load import load_study
from tests.workflow.helpers import command, save_table, summary_of


@pytest.fixture
def base(tmp_path):
    table = save_table(tmp_path / "t.tsv", classes=("a", "b", "c"))
    (tmp_path / "base.yaml").write_text(json.dumps({"table": table, "bands": {"shared": 2}}))
    return tmp_path / "base.yaml"


def layer(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_sections_merge_and_the_last_file_names_the_output(base):
    study = load_study(base, layer(base.with_name("ac.yaml"), "pairs: [[a, c]]\nbands: {keep: 1}"))
    assert study.pairs == [(0, 2)]
    assert (study.settings.bands.keep, study.settings.bands.shared) == (1, 2)
    assert Path(study.output) == base.parent / "results" / "ac"


def test_a_path_starts_from_the_folder_of_the_file_that_gives_it(base):
    other = layer(base.parent / "other" / "more.yaml", "table: {file: t.tsv}\noutput: here")
    save_table(other.with_name("t.tsv"), classes=("x", "y"))
    study = load_study(base, other)
    assert study.classes == ["x", "y"]
    assert Path(study.output) == other.with_name("here")


def test_a_mistake_names_every_layer(base):
    with pytest.raises(InputError, match=r"(?s)base\.yaml with .*bad\.yaml.*no class is 'z'"):
        load_study(base, layer(base.with_name("bad.yaml"), "pairs: [[a, z]]"))


def test_the_command_and_plain_snakemake_layer_alike(base):
    pair = layer(base.with_name("pair.yaml"), "pairs: [[b, c]]\noutput: bc")
    assert command("run", base, pair, "--cores", 1).returncode == 0
    assert [each["classes"] for each in summary_of(base.with_name("bc"))["pairs"]] == [["b", "c"]]
    again = command("-s", snakefile(), "-n", "--configfile", base, pair, module="snakemake")
    assert "Nothing to be done" in again.stdout + again.stderr
