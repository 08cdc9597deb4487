"""Choose bands from methane's spectrum, and find a real plume: `make methane DATA=folder`."""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
import spectral
from ruamel.yaml import YAML
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from benchmarks.commands import header, row, svmbands
from svmbands import predict, read_cube
from svmbands.study.load import load_study

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results" / "methane"
COUNTS, SEEDS = (3, 5), range(4)


def trained(data, count, seed):
    """The example's config, on this plume-free tile and with so many bands."""
    config = YAML(typ="safe").load(ROOT / "examples" / "methane.yaml")
    config["library"]["gases"]["CH4"]["spectrum"] = str(ROOT / "examples/methane_absorption.csv")
    config["library"]["background"] = str(data / "clear.hdr")
    RESULTS.mkdir(parents=True, exist_ok=True)
    path = RESULTS / f"{count}_bands_{seed}.yaml"
    path.write_text(
        json.dumps(config | {"output": path.stem, "seed": seed, "bands": {"shared": count}})
    )
    svmbands(RESULTS, "run", path)
    return load_study(path)


def classical(cube, valid, absorption):
    """Spectral Python's matched filter and ACE, on radiance, with the tile's own statistics."""
    background = spectral.calc_stats(cube[valid][None])
    target = background.mean * (1 - 1000 * absorption)
    matched = spectral.matched_filter(cube, target, background)
    # ACE is a squared cosine, and methane only darkens.
    return matched, np.sign(matched) * spectral.ace(cube, target, background)


def main():
    data = Path(sys.argv[1]).absolute()
    if lacking := [
        n for n in ("clear", "plume", "plume_labels") if not (data / f"{n}.hdr").exists()
    ]:
        sys.exit(f"{data} lacks {lacking[0]}.hdr. docs/gases.md says how to prepare the tiles.")
    tile = read_cube(data / "plume.hdr")
    valid, cube = np.isfinite(tile.data).all(axis=2), np.nan_to_num(tile.data.astype(float), nan=1)
    labels = spectral.envi.open(data / "plume_labels.hdr").read_band(0)[valid] > 0
    rows, notes = {}, []
    for count, seed in product(COUNTS, SEEDS):
        study = trained(data, count, seed)
        summary, absorption = (
            Path(study.output, "summary.json"),
            study.input.task.settings["physics"].gases[0].thin,
        )
        kept = np.array(json.loads(summary.read_text())["shared"]["kept"]) - 1
        even = ((np.arange(count) + 0.5) * cube.shape[2] / count).astype(int)
        (result,) = predict(summary.with_name("model.h5"), data / "plume.hdr")
        scores = {"svmbands, pooled": result.pooled_scores["CH4"], "svmbands": result.scores["CH4"]}
        for name, bands in (("the same", kept), ("evenly spaced", even), ("all", slice(None))):
            matched, ace = classical(cube[..., bands], valid, absorption[bands])
            scores |= {f"Matched filter, {name} bands": matched, f"ACE, {name} bands": ace}
        for name, score in scores.items():
            figures = [f(labels, score[valid]) for f in (roc_auc_score, average_precision_score)]
            rows.setdefault(name, {}).setdefault(count, []).append(figures)
        marked = result.present["CH4"][valid]
        notes.append(
            f"With {', '.join(f'{nm:g}' for nm in tile.wavelengths[kept])} nm, the map marks "
            f"{marked[labels].mean():.1%} of the plume and {marked[~labels].mean():.2%} beside it: "
            f"an F1 of {f1_score(labels, marked):.2f}. "
            f"The limit there is {result.limits['CH4']:.0f} ppm·m."
        )
    header("AUC (average precision), mean of the seeds", *(f"{count} bands" for count in COUNTS))
    for name, by_count in rows.items():
        row(
            name,
            *("{:.3f} ({:.3f})".format(*np.mean(by_seed, axis=0)) for by_seed in by_count.values()),
        )
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
