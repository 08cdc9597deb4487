"""Whole runs through Snakemake: reruns, faults, and the files around them."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.workflow.helpers import ROOT, command, save_config, save_scene, save_table, summary_of

SNAKEFILE = ROOT / "Snakefile"


def run(folder, *options):
    result = command("run", *options, cwd=folder)
    assert result.returncode == 0, result.stderr
    return result


def snakemake(folder, *options):
    return command("-s", SNAKEFILE, "--cores", "1", *options, module="snakemake", cwd=folder)


def ages(output):
    files = [path for path in output.rglob("*") if path.is_file()]
    names = {path.relative_to(output).as_posix(): path for path in files}
    return {name: path.stat().st_mtime_ns for name, path in names.items() if name[0] != "."}


def refusal(result):
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A finished run in an awkward folder, and its summary."""
    folder = tmp_path_factory.mktemp("runs") / "it's {a} $dir [é]"
    folder.mkdir()
    table = save_table(folder / "my {table}.tsv", ["a/b", "{c} d"])
    save_config(folder, table=table, output="out {b}")
    assert "a/b vs {c} d" in run(folder).stdout
    return folder, summary_of(folder / "out {b}")


@pytest.fixture
def fresh(finished, tmp_path):
    for name in ("config.yaml", "my {table}.tsv"):
        shutil.copy(finished[0] / name, tmp_path)
    return tmp_path


def test_an_unchanged_run_does_nothing_by_either_command(finished):
    folder = finished[0]
    before = ages(folder / "out {b}")
    assert "Results are in" in run(folder).stdout
    assert snakemake(folder, "--configfile", "config.yaml").returncode == 0
    assert ages(folder / "out {b}") == before


def test_snakemakes_report_has_captions_and_its_linter_is_content(finished, tmp_path):
    result = snakemake(finished[0], "--report", tmp_path / "report.html")
    assert result.returncode == 0, result.stderr
    assert "with the dense L2 weights behind them" in (tmp_path / "report.html").read_text()
    save_config(tmp_path, simulate={})
    for folder in (finished[0], tmp_path):
        result = snakemake(folder, "--lint")
        assert result.returncode == 0, result.stdout + result.stderr


def test_changes_redo_only_what_depends_on_them(tmp_path):
    scene, output = save_scene(tmp_path)[0], tmp_path / "out"
    save_config(tmp_path, scene=scene, pairs=[[1, 2], [1, 3]])
    run(tmp_path)
    (output / "figures" / "weights_mine.png").write_text("mine")
    before = ages(output)

    save_config(tmp_path, scene=scene, pairs=[[3, 2]])
    run(tmp_path)
    after = ages(output)
    assert all(after[name] == before[name] for name in ("pixels.h5", "model.h5", "work/pixels.h5"))
    drawn = {name for name in after if name.startswith("figures/weights") and ".png" in name}
    assert drawn == {"figures/weights_3_vs_2.png", "figures/weights_mine.png"}
    assert "1 vs 2" not in (output / "report.html").read_text()

    os.utime(tmp_path / "cube.img", (1e9, 1e9))  # as when an older file takes its place
    assert "load_labelled" in run(tmp_path, "--", "-n").stdout


def test_bad_input_has_no_traceback_through_either_command(tmp_path):
    (tmp_path / "config.yaml").write_text("simulate:\nstandardise: band\n")
    for result in (
        command("run", cwd=tmp_path),
        snakemake(tmp_path, "--configfile", "config.yaml"),
    ):
        assert "Did you mean 'standardize'?" in refusal(result)
    table = save_table(tmp_path / "t.tsv") | {"group": "kind"}
    save_config(tmp_path, table=table)
    for result in (command("run", cwd=tmp_path), snakemake(tmp_path)):
        assert "cannot be split" in refusal(result)


def test_a_users_file_in_the_way_is_refused_and_kept(fresh):
    (fresh / "out {b}").mkdir()
    (fresh / "out {b}" / "report.html").write_text("mine")
    assert "report.html was not written by svmbands" in refusal(command("run", cwd=fresh))
    assert (fresh / "out {b}" / "report.html").read_text() == "mine"


def test_killed_in_every_stage_it_still_ends_on_the_same_numbers(finished, fresh):
    for rule in ("load_labelled", "split", "train_shared", "pair_figures_1", "report"):
        words = [sys.executable, "-m", "svmbands", "run", "--cores", "1"]
        process = subprocess.Popen(words, cwd=fresh, start_new_session=True)
        try:
            while not (fresh / "out {b}" / "logs" / f"{rule}.log").exists():
                assert process.poll() is None
                time.sleep(0.005)
            if rule == "train_shared":
                os.killpg(process.pid, signal.SIGSTOP)
                assert "Another run is using" in refusal(command("run", cwd=fresh))
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    run(fresh, "--cores", "4")
    assert summary_of(fresh / "out {b}") == finished[1]


def test_a_full_disk_is_explained_and_the_next_run_finishes(finished, fresh):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    assert "the disk is full" in refusal(command("run", cwd=fresh, preexec_fn=small_disk))
    assert not list(fresh.rglob(".svmbands-partial-*"))
    run(fresh)
    assert summary_of(fresh / "out {b}") == finished[1]


def test_works_as_a_snakemake_module(finished, fresh):
    (fresh / "Snakefile").write_text(
        "from svmbands import snakefile\n"
        "module bands:\n"
        "    snakefile: snakefile()\n"
        "    config: {'config_file': 'config.yaml', 'output': 'inner'}\n"
        "use rule * from bands as bands_*\n"
    )
    result = command("--cores", "2", "inner/summary.json", module="snakemake", cwd=fresh)
    assert result.returncode == 0, result.stderr
    assert summary_of(fresh / "inner")["pairs"] == finished[1]["pairs"]
