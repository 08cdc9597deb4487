"""Whole runs through Snakemake: reruns, faults, and the files around them."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from svmbands.selection.compile import compile_loops
from tests.workflow.helpers import (
    ROOT,
    command,
    run_rules,
    save_config,
    save_scene,
    save_table,
    summary_of,
)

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
    compile_loops()  # or this run would interpret them, and differ from the next in the last digits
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


def test_the_config_may_be_named_by_any_path(finished, tmp_path):
    folder = finished[0]
    (tmp_path / "link").symlink_to(folder)
    roundabout = folder / "out {b}" / ".." / "config.yaml"
    before = ages(folder / "out {b}")
    assert snakemake(folder, "--configfile", roundabout).returncode == 0
    run(tmp_path, "link/out {b}/../config.yaml")
    assert ages(folder / "out {b}") == before


def test_only_a_whole_run_prints_the_table(finished):
    for options in (["-np"], ["model.h5"], ["--until", "split"]):
        assert "Test accuracy" not in run(finished[0], "--", *options).stdout


def test_a_rule_can_be_forced_by_its_name(finished):
    planned = run(finished[0], "--", "-n", "--forcerun", "train_pairs").stdout
    assert all(f"rule {name}:" in planned for name in ("train_pairs", "pair_figures_1", "report"))
    assert "rule train_shared:" not in planned


def test_a_dry_run_writes_no_file_of_ours_even_without_a_writable_home(fresh):
    (fresh / "home").touch()  # a file, since root may write to any folder
    environment = {k: v for k, v in os.environ.items() if not k.startswith("XDG")}
    result = command("run", "--", "-n", cwd=fresh, env=environment | {"HOME": str(fresh / "home")})
    assert "rule train_shared:" in result.stdout, result.stderr
    assert [path.name for path in (fresh / "out {b}").iterdir()] == [".snakemake"]


@pytest.mark.slow
def test_snakemakes_report_has_captions_and_spares_ours(finished):
    output = finished[0] / "out {b}"
    ours = (output / "report.html").read_bytes()
    run(finished[0], "--", "--report")
    assert "L1 SVM weights, one for each band" in (output / "snakemake-report.html").read_text()
    assert "Name another file" in refusal(snakemake(finished[0], "--report"))
    assert (output / "report.html").read_bytes() == ours


@pytest.mark.slow
def test_snakemakes_linter_is_content(finished, tmp_path):
    save_config(tmp_path, simulate={})
    for folder in (finished[0], tmp_path):
        result = snakemake(folder, "--lint")
        assert result.returncode == 0, result.stdout + result.stderr


def test_changes_redo_only_what_depends_on_them(tmp_path):
    scene = save_scene(tmp_path)[0]
    os.utime(tmp_path / "labels.npy", (4e9, 4e9))  # from an instrument whose clock is ahead
    output = run_rules(tmp_path, scene=scene, pairs=[[1, 2], [1, 3]])
    (output / "figures" / "weights_mine.png").write_text("mine")
    before = ages(output)

    after = ages(run_rules(tmp_path, scene=scene, pairs=[[3, 2]]))
    kept = ("pixels.h5", "model.h5", "work/sources/scene/pixels.h5")
    assert all(after[name] == before[name] for name in kept)
    drawn = {name for name in after if name.startswith("figures/weights") and ".png" in name}
    assert drawn == {"figures/weights_3_vs_2.png", "figures/weights_mine.png"}
    assert "1 vs 2" not in (output / "report.html").read_text()

    shutil.rmtree(output / ".snakemake")
    run_rules(tmp_path, scene=scene, pairs=[[3, 1]])
    assert summary_of(output)["pairs"][0]["classes"] == ["3", "1"]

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


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_killed_at_any_stage_it_leaves_no_process_and_ends_on_the_same_numbers(finished, fresh):
    for rule, send, number in (
        ("load_labelled_table", os.killpg, signal.SIGKILL),
        ("split", os.kill, signal.SIGTERM),
        ("train_shared", os.kill, signal.SIGKILL),
        ("report", os.killpg, signal.SIGTERM),
    ):
        words = [sys.executable, "-m", "svmbands", "run", "--cores", "1"]
        process = psutil.Popen(words, cwd=fresh, start_new_session=True, stderr=subprocess.DEVNULL)
        try:
            while not (fresh / "out {b}" / "logs" / f"{rule}.log").exists():
                assert process.poll() is None
                time.sleep(0.005)
            children = process.children(recursive=True)
            if rule == "train_shared":
                os.killpg(process.pid, signal.SIGSTOP)
                assert "Another run is using" in refusal(command("run", cwd=fresh))
                assert "rule report:" in run(fresh, "--", "-n").stdout
                for child in children:  # Snakemake stays stopped, and so cannot just finish
                    child.resume()
            send(process.pid, number)
            deadline = time.monotonic() + 30  # only to end a hang
            while any(map(is_alive, children)):
                assert time.monotonic() < deadline
                time.sleep(0.05)
            assert process.wait() != 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert snakemake(fresh, "--cores", "4", "--rerun-incomplete").returncode == 0
    assert summary_of(fresh / "out {b}") == finished[1]


@pytest.mark.slow
def test_a_full_disk_is_explained_and_the_next_run_finishes(finished):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    folder = finished[0]
    result = command("run", "--", "--forcerun", "report", cwd=folder, preexec_fn=small_disk)
    assert "the disk is full" in refusal(result)
    assert not list(folder.rglob(".svmbands-partial-*"))
    run(folder)
    assert summary_of(folder / "out {b}") == finished[1]


@pytest.mark.slow
def test_as_a_module_it_serves_the_parents_default_target(finished, fresh):
    (fresh / "Snakefile").write_text(
        "from svmbands import snakefile\n"
        "rule all:\n"
        "    input: 'inner/model.h5'\n"
        "module bands:\n"
        "    snakefile: snakefile()\n"
        "    config: {'config_file': 'config.yaml', 'output': 'inner'}\n"
        "use rule * from bands as bands_*\n"
    )
    planned = command("-n", "inner/summary.json", module="snakemake", cwd=fresh)
    assert "rule bands_pair_figures_1:" in planned.stdout, planned.stderr
    assert not (fresh / "inner").exists()
    result = command("--cores", "2", module="snakemake", cwd=fresh)
    assert result.returncode == 0, result.stderr
    model = (finished[0] / "out {b}" / "model.h5").read_bytes()
    assert (fresh / "inner" / "model.h5").read_bytes() == model
    assert not (fresh / "inner" / "report.html").exists()


def test_a_cluster_job_gets_the_config_as_it_was_without_any_environment(finished, fresh):
    config, submit = fresh / "config.yaml", fresh / "submit"
    config.write_text(config.read_text().replace("out {b}", "out"))
    submit.write_text(
        f'#!/bin/sh\necho broken > {config}\nenv -i PATH="$PATH" sh "$1" >&2\necho 1\n'
    )
    submit.chmod(0o755)
    cluster = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", submit, "--jobs", 1]
    run(fresh, "--", *cluster, "--seconds-between-status-checks", 1, "--until", "load_labelled")
    pixels = "work/sources/table/pixels.h5"
    assert (fresh / "out" / pixels).read_bytes() == (finished[0] / "out {b}" / pixels).read_bytes()


@pytest.mark.slow
def test_jobs_that_cannot_be_forked_start_afresh_and_end_on_the_same_numbers(finished, fresh):
    scratch = fresh / ("too long for the path of a socket " * 4).replace(" ", "_")
    scratch.mkdir()
    result = command("run", cwd=fresh, env=os.environ | {"TMPDIR": str(scratch)})
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    assert summary_of(fresh / "out {b}") == finished[1]


def test_jobs_start_as_usual_if_snakemake_lacks_the_function_that_workers_replace(fresh):
    (fresh / "snakemake").write_text(
        "import inspect, textwrap\n"
        "from snakemake import cli, script\n"
        "if __name__ == '__main__':\n"
        "    script.PythonScript.renamed = script.PythonScript.execute_script\n"
        "    del script.PythonScript.execute_script, script.ScriptBase.execute_script\n"
        "    source = textwrap.dedent(inspect.getsource(script.ScriptBase.evaluate))\n"
        "    exec(source.replace('execute_script', 'renamed'), vars(script))\n"
        "    script.ScriptBase.evaluate = script.evaluate\n"
        "    cli.main()\n"
    )
    words = [sys.executable, "snakemake", "-s", SNAKEFILE, "-c", "1", "--until", "load_labelled"]
    result = subprocess.run(words, cwd=fresh, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert (fresh / "out {b}" / "work/sources/table/pixels.h5").exists()
