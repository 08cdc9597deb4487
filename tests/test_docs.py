"""The manual's examples run, and its links lead somewhere."""

import ast
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from examples import write_juices, write_specimens
from svmbands.config.settings import ConfigSection
from svmbands.study.load import load_study
from tests.gas import ground
from tests.laboratory import save_specimens
from tests.quantities import three_properties
from tests.studies import write_rows
from tests.workflow.helpers import ROOT, command, save_envi, save_release, save_scene, save_table
from tests.workflow.test_drawn_labels import ragged_labels, save_cube, save_features, traced

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds the files that the examples name."""
    for gas, name in enumerate(["gaa", "mes"]):
        save_release(tmp_path / name, 0, gas, size=24)
    save_scene(tmp_path)
    save_specimens(tmp_path, count=3)
    write_specimens.write(tmp_path / "data/apples", count=9, columns=8, n_bands=4)
    save_table(tmp_path / "spectra.tsv")
    write_juices.write(tmp_path / "data/juices.csv")
    spectra, values = three_properties(80)
    columns = dict(zip(["protein", "moisture", "oil"], values.T, strict=True))
    write_rows(tmp_path / "corn.csv", spectra, sample=[f"C{n:03}" for n in range(80)], **columns)
    save_cube(tmp_path / "drawn", labels := ragged_labels(0))
    polygons, codes = traced(labels)
    save_features(tmp_path / "drawn/fields.gpkg", polygons, crop=codes)
    (tmp_path / "stock.csv").write_text("part,centre,width\nA,500,60\nB,600,60\nC,650,60")
    (tmp_path / "acetic_acid.csv").write_text("cm-1,absorbance\n800,0\n1180,1\n1300,0\n")
    save_envi(tmp_path / "data/methane/clear.hdr", ground.tile(0, size=24)[0], ground.NM, "nm")
    shutil.copy(ROOT / "examples/methane_absorption.csv", tmp_path)
    shutil.copy(ROOT / "tests/formats/1/scene_model.h5", tmp_path / "model.h5")
    shutil.copytree(ROOT / "tests/formats/8", tmp_path / "results/demo")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_example_configs_pass_the_checks(folder):
    configs = [text for page in PAGES if page.stem != "formats" for text in blocks(page, "yaml")]
    examples = "../config", "plain", "other_gases", "methane", "field_trial", "specimens", "sugar"
    configs += [(ROOT / "examples" / f"{name}.yaml").read_text() for name in examples]
    assert len(configs) >= 7
    for text in configs:
        (folder / "example.yaml").write_text(text)
        assert load_study(folder / "example.yaml").classes


def test_the_tutorials_two_lines_give_another_pair(folder):
    page = ROOT / "docs" / "tutorial.md"
    for name, language in (("my.yaml", "yaml"), ("pair.yaml", "yaml layer")):
        (folder / name).write_text(*blocks(page, language))
    assert load_study(folder / "my.yaml", folder / "pair.yaml").pairs == [(1, 0)]


def test_the_tutorials_commands_find_their_workflow_beside_the_users_data(folder):
    """Each is a dry run, since other tests cover what it would do."""
    tutorial, clusters = (ROOT / "docs" / f"{name}.md" for name in ("tutorial", "clusters"))
    for name, language in (("my.yaml", "yaml"), ("pair.yaml", "yaml layer")):
        (folder / name).write_text(*blocks(tutorial, language))
    lines = [f"{text.strip()} -- -n" for text in blocks(tutorial, "text")[1:]]
    lines.append(f"{blocks(clusters, 'text')[0].strip()} -n")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    assert len(lines) == 3
    for line in lines:
        shown = subprocess.run(
            line, shell=True, capture_output=True, env=os.environ | {"PATH": path}
        )
        assert b"train_pairs" in shown.stdout + shown.stderr
        assert shown.returncode == 0


def test_inspect_draws_every_kind_of_file(folder):
    files = "cube.hdr", "labels.npy", "spectra.tsv", "acetic_acid.csv"
    assert command("inspect", *files, "--plot", "look.png", cwd=folder).returncode == 0
    assert (folder / "look.png").read_bytes().startswith(b"\x89PNG")


def test_every_warning_has_a_cause_and_a_remedy():
    source = "".join(path.read_text() for path in ROOT.glob("svmbands/**/*.py"))
    rows = re.findall(r"^\| `(.+?)` \| .+ \| .+ \|$", (ROOT / "docs/warnings.md").read_text(), re.M)
    assert set(rows) == set(re.findall(r'Notice\(\s*"(.+?)"', source))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(folder, page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["model"].solver_ == "svmbands"


def test_the_gallery_draws_the_pictures_that_its_page_shows(tmp_path):
    assert command(tmp_path, module="examples.gallery", cwd=ROOT).returncode == 0
    shown = re.findall(r"images/(\w+\.png)", (ROOT / "docs" / "method.md").read_text())
    assert sorted(shown) == sorted(path.name for path in tmp_path.iterdir())


def test_every_config_key_is_documented():
    text = (ROOT / "docs" / "configuration.md").read_text()
    fields = [
        each for section in ConfigSection.__subclasses__() for each in section.model_fields.items()
    ]
    keys = {field.alias or name for name, field in fields}
    assert [key for key in keys if not re.search(rf"[`.{{ ]{key}[`.,}}]", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_their_headings(page):
    for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_every_benchmark_imports_only_names_that_exist():
    for path in ROOT.glob("benchmarks/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("svmbands"):
                module = import_module(node.module)
                for name in (each.name for each in node.names):
                    assert hasattr(module, name) or find_spec(f"{node.module}.{name}"), path
