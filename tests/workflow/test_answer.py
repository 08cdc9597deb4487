"""The headline states the loss, and fails where it should, on the page and the console."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from bs4 import BeautifulSoup

from svmbands.report import fonts
from svmbands.report.answer.console import closing_lines
from svmbands.report.answer.number_text import percent
from svmbands.report.figures.font import legible
from tests.workflow.helpers import run_rules, save_release, save_scene, save_table, summary_of


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    return run_rules(folder, draw=True, scene=save_scene(folder, 4)[0], bands={"shared": 2})


def page_of(output):
    return BeautifulSoup((output / "report.html").read_text(), "html.parser")


def test_too_few_bands_show_as_a_loss_first_of_all(scene):
    shared, lines = summary_of(scene)["shared"], closing_lines(scene).splitlines()
    kept, full = percent(shared["accuracy"]["sensor"]), percent(shared["best_full"]["accuracy"])
    assert float(kept) < 85 < 99 < float(full)
    headline = (
        f"2 of 8 bands tell 1, 2, 3 and 4 apart with {kept} % accuracy; all bands give {full} %."
    )
    assert " ".join(page_of(scene).h1.text.split()) == headline
    assert lines[0] == headline
    assert re.fullmatch(r"  !!  \d+\.\d points lost", lines[2])
    assert len(lines) <= 12


def test_every_link_leads_to_a_file_or_a_place_and_every_figure_and_table_has_one(scene):
    page = page_of(scene)
    links = {link["href"] for link in page.find_all("a")}
    places = {f"#{each['id']}" for each in page.find_all(id=True)}
    files = {str(path.relative_to(scene)) for path in scene.glob("[ft]*/*")}
    assert files <= links
    assert [link for link in links - places if not (scene / link).is_file()] == []
    assert all(image["src"].startswith("data:") for image in page.find_all("img"))


def test_without_scripts_a_table_gives_each_counts_bands_and_no_test_accuracy(scene):
    curve, counts = summary_of(scene)["shared"]["curve"], page_of(scene).find(id="counts")
    assert counts.has_attr("open")
    rows = [[cell.text for cell in row.find_all("td")] for row in counts.tbody.find_all("tr")]
    assert [row[1].split()[0] for row in rows] == list(map(percent, curve["chosen"]))
    assert rows[3][::2] == ["4", "450, 550, 650, 750"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser_the_slider_works_and_the_page_fits_a_phone(scene, tmp_path):
    probe = """<script>
    range.value = 3; range.dispatchEvent(new Event("input"));
    document.querySelectorAll("details").forEach((each) => each.open = true);
    document.body.style.width = "390px";
    document.title = [document.body.scrollWidth, document.querySelectorAll(".strip i").length];
    </script>"""
    (tmp_path / "page.html").write_text((scene / "report.html").read_text() + probe)
    words = ["chromium", "--headless", "--dump-dom", f"--user-data-dir={tmp_path / 'profile'}"]
    words += ["--window-size=500,844", "--disable-background-networking"]
    words += ["--no-sandbox"] * (os.geteuid() == 0)  # chromium has none for root
    shown = subprocess.run([*words, tmp_path / "page.html"], capture_output=True, check=True)
    page = BeautifulSoup(shown.stdout, "html.parser")
    assert page.title.text == "390,4"
    assert not page.find(id="slider").has_attr("hidden")
    assert page.output.text.endswith("They lie at 450, 550, 650, 750.")


def test_a_cube_whose_plume_was_missed_counts_against_the_headline(tmp_path):
    releases = {name: save_release(tmp_path / name, 0, gas)[0] for gas, name in enumerate("AB")}
    for suffix in ("hdr", "img"):
        (tmp_path / f"A/clear_4.{suffix}").rename(tmp_path / f"A/gas_5.{suffix}")
    output = run_rules(tmp_path, releases=releases, bands={"shared": 5})
    assert summary_of(output)["detection"]["cubes"] == {"given": 9, "found": 8}
    lines = closing_lines(output).splitlines()
    assert "But the plume was missed in 1 of 9 cubes." in lines[0]
    assert lines[3] == "  !!  Plume found in 8 of 9 cubes"


def test_classes_dealt_at_random_give_no_list_of_bands(tmp_path):
    # A 95 % interval lies above chance for up to one table in forty, so this is a typical table.
    rng = np.random.default_rng(1)
    rows = [f"{'ab'[n % 2]}," + ",".join(map(str, rng.random(100))) for n in range(120)]
    header = "kind," + ",".join(map(str, range(400, 900, 5)))
    (tmp_path / "t.csv").write_text("\n".join([header, *rows]))
    table = {"file": "t.csv", "label": "kind"}
    output = run_rules(tmp_path, draw=True, table=table, pairs="none", bands={"shared": 10})
    text = closing_lines(output)
    assert "!!  Not clearly better than guessing" in text
    assert "No bands can be recommended" in text
    assert "Keep band" not in text


@pytest.mark.parametrize(("share", "shown"), [(1, "100.0"), (0.99999, "99.99"), (0.9994, "99.9")])
def test_only_a_flawless_result_shows_as_100(share, shown):
    assert percent(share) == shown


def test_names_in_any_script_are_never_drawn_as_boxes(tmp_path):
    table = save_table(tmp_path / "t.tsv", classes=("完好", "碰伤"))
    output = run_rules(tmp_path, draw=True, table=table, bands={"shared": 2})
    for figure in output.glob("figures/*.pdf"):
        assert b"LastResort" not in figure.read_bytes()
    assert "完好 and 碰伤" in page_of(output).h1.text


def test_a_name_that_no_font_has_gets_its_stand_in():
    assert fonts.font_for("Ω é") == fonts.usual_font()
    assert legible("\U00013000\u5b8c\U0001f600", "Class 2") == "Class 2"
