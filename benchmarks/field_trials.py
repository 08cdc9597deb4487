"""Shake, traffic, weather, mixtures and untrained gases, simulated: `make bench-plumes`."""

import argparse
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np

from tests.gas import field
from tests.gas.trials import (
    GASES,
    falsely_named,
    kept_pixels,
    library_config,
    mapped,
    marked_in_overlap,
    named_as,
    releases_config,
)
from tests.workflow.helpers import run_rules

CASES = {
    "Clean": {},
    "Shake": {"jitter": 1.5},
    "Pan": {"pan": 0.7},
    "Vehicle": {"intruder": "vehicle"},
    "Dust": {"intruder": "dust"},
    "Cloud and shadow": {"intruder": "cloud"},
    "Five times as thick": {"strength": 5},
}
UNTRAINED = ("R134a", "DMMP", "ethylene")
MODELS = [(8, "releases"), (8, "library"), (4, "releases"), (4, "library")]


def training(folder, scene):
    """Each case's figures, as (row, column, share)."""
    for case, options in list(CASES.items())[:-1]:
        (place := folder / case).mkdir()
        releases, truths = releases_config(place, seed=scene, scene_seed=scene, **options)
        output = run_rules(place, "split", releases=releases)
        for gas, release in truths.items():
            kept = kept_pixels(output, gas, release)
            yield case, "Kept that is plume", (release.snr[kept] >= 0.5).mean()
            yield case, "Visible plume kept", kept[release.snr >= 5].mean()


def trained(folder, scene, count, kind):
    (folder := folder / f"{kind}_{count}").mkdir()
    options = {"seed": scene, "scene_seed": scene}
    if kind == "library":
        config = library_config(folder, **options)
    else:
        config = releases_config(folder, **options)[0]
    return run_rules(folder, "train_shared", bands={"shared": count}, **{kind: config}) / "model.h5"


def mapping(folder, scene):
    models = {f"{n} bands, {kind}": trained(folder, scene, n, kind) for n, kind in MODELS}

    def maps(gas, **options):
        release = field.render(gas, scene + 1, scene_seed=scene, **options)
        for column, model in models.items():
            with tempfile.TemporaryDirectory() as scratch:
                yield column, mapped(model, Path(scratch, "cubes"), release), release

    for case, options in CASES.items():
        for gas in GASES:
            for column, results, release in maps(gas, **options):
                yield f"{case}: named", column, named_as([gas], results, release)
                yield f"{case}: false", column, falsely_named(results, release)
    for gas in UNTRAINED:
        for column, results, release in maps(gas):
            yield f"Untrained {gas}: misnamed", column, named_as(GASES, results, release)
    for pair in combinations(GASES, 2):
        for column, results, release in maps(pair):
            both, third = marked_in_overlap(results, release)
            yield "Mixture: both present", column, both
            yield "Mixture: a third present", column, third


def in_scratch(trial, scene):
    with tempfile.TemporaryDirectory() as scratch:
        return list(trial(Path(scratch), scene))


def print_table(trial, scenes):
    """The mean over all releases, and the worst of them."""
    table = defaultdict(lambda: defaultdict(list))
    with ProcessPoolExecutor(2) as pool:
        for figures in pool.map(in_scratch, [trial] * len(scenes), scenes):
            for row, column, share in figures:
                table[row][column].append(100 * share)
    columns = next(iter(table.values()))
    print(f"\n| Case | {' | '.join(columns)} |\n" + "| --- " * (1 + len(columns)) + "|")
    for row, cells in table.items():
        worst = max if any(word in row for word in ("false", "misnamed", "third")) else min
        digits = 2 if "false" in row else 1
        texts = (f"{np.mean(v):.{digits}f} ({worst(v):.{digits}f})" for v in cells.values())
        print(f"| {row} | {' | '.join(texts)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=500, help="0-99 served development")
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    for trial in (training, mapping):
        print_table(trial, range(options.first_seed, options.first_seed + options.seeds))


if __name__ == "__main__":
    main()
