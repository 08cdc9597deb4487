"""Small inputs, and two ways to run a config: the command, and its stages in this process."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import h5py
import numpy as np
from spectral import envi

from svmbands.core.layout import Layout
from svmbands.inputs.study import load_study
from svmbands.io import store
from svmbands.stages.plan import plan_jobs
from tests.preprocess.strangers import strange_release

ROOT = Path(__file__).parents[2]
MICRONS = np.linspace(8, 11.5, 20)
_HOMES = {
    "simulate": "simulate",
    "load": "releases",
    "remove_background": "releases",
    "cluster": "releases",
    "load_labelled": "labelled",
    "map_scene": "labelled",
    "split": "split",
    "train_shared": "train",
    "train_pairs": "train",
    "pair_figures": "report",
    "report": "report",
}


def save_envi(path, data, wavelengths=MICRONS, unit="Micrometers", **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"wavelength": list(map(float, wavelengths)), "wavelength units": unit, **more}
    envi.save_image(str(path), data, metadata=metadata, force=True)


def save_release(folder, scene, gas, **options):
    """Returns the release's entry for a config in the folder above, and the plume's signal."""
    clear, frames, signals = strange_release(scene, gas, **{"size": 64, "n_frames": 4} | options)
    for kind, cubes in (("clear", clear), ("gas", frames)):
        for number, cube in enumerate(cubes, 1):
            save_envi(folder / f"{kind}_{number}.hdr", cube)
    entry = {"cubes": f"{folder.name}/gas_*.hdr", "background": f"{folder.name}/clear_*.hdr"}
    return entry, np.array(signals)


def save_scene(folder, n_classes=3, seed=0):
    """Class k stands out in band 2k alone, counting from 1."""
    rng = np.random.default_rng(seed)
    labels = np.kron(rng.permutation(36).reshape(6, 6) % n_classes + 1, np.ones((8, 8), dtype=int))
    cube = 50 + rng.standard_normal((48, 48, 8)) + 7 * np.eye(8)[2 * labels - 1]
    save_envi(folder / "cube.hdr", cube, 400 + 50 * np.arange(8), "nm")
    np.save(folder / "labels.npy", labels)
    return {"cube": "cube.hdr", "labels": "labels.npy"}, cube, labels


def save_table(path, classes=("a", "b"), seed=0):
    rng = np.random.default_rng(seed)
    lines = ["kind\tsample\t" + "\t".join(f"{nm} nm" for nm in range(400, 460, 10))]
    for row in range(60 * len(classes)):
        label = row % len(classes)
        values = rng.standard_normal(6) + 5 * np.eye(6)[label]
        name = '"' + classes[label].replace('"', '""') + '"'
        lines.append(f"{name}\ts{label}-{row // 12}\t" + "\t".join(f"{v:.4f}" for v in values))
    path.write_text("\n".join(lines), encoding="utf-8")
    return {"file": path.name, "label": "kind", "group": "sample"}


def save_config(folder, **config):
    path = folder / "config.yaml"
    path.write_text(json.dumps({"output": "out"} | config, ensure_ascii=False), encoding="utf-8")
    return path


def run_stages(folder, until=None, **config):
    """The output folder, after running every stage or those up to the rule `until`."""
    study = load_study(save_config(folder, **config))
    jobs = plan_jobs(study)
    if until:
        jobs = jobs[: max(n for n, job in enumerate(jobs, 1) if job.rule == until)]
    for job in jobs:
        if until and job.rule == "pair_figures":
            continue
        stage = getattr(import_module(f"svmbands.stages.{_HOMES[job.rule]}"), job.rule)
        task = store.from_plain(type(job.task), json.loads(json.dumps(store.plain(job.task))))
        stage(task, Layout(study.output), *([1] if job.rule == "train_shared" else []))
    return study.output


def command(*arguments, module="svmbands", **options):
    words = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False, **options)


def summary_of(output):
    return json.loads((output / "summary.json").read_text())


def pixels_of(output):
    with h5py.File(output / "pixels.h5") as file:
        return {k: (v.asstr() if v.dtype == object else v)[()] for k, v in file.items()}


def warning_codes(output):
    return {warning["code"] for warning in summary_of(output)["warnings"]}
