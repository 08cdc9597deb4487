"""The plain and the robust recipe side by side, on simulated releases: `make bench-recipes`."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.commands import header, row
from svmbands import InputError
from svmbands.simulate.release import release_frames
from svmbands.study.load import load_study
from tests.gas import three_gases
from tests.gas.trials import releases_config
from tests.workflow.helpers import pixels_of, run_rules, save_config, summary_of

RECIPES = ("plain", "robust")


def demo(folder, seed):
    """Each case returns its config, and where each frame holds plume, by the name of its file."""
    config = {"simulate": {}, "seed": seed}
    is_plume = {}
    for source in load_study(save_config(folder, **config)).input.sources.values():
        frames = list(release_frames(source.gas, source.instrument, seed=seed, turn=source.label))
        for ref, frame in zip(source.cubes, frames[len(source.background) :], strict=True):
            is_plume[ref.name] = frame.plume_signal > 1
    return config, is_plume


def reference_case(folder, seed, drift):
    releases, depths = three_gases.write_releases(folder, seed, drift=drift)
    is_plume = {name: depth > three_gases.PLUME_DEPTH for name, depth in depths.items()}
    return {"releases": releases}, is_plume


def field_trial(folder, seed, **options):
    releases, truths = releases_config(folder, seed=seed, scene_seed=seed, **options)
    return {"releases": releases}, {
        f"{gas}_cubes_{number}.hdr": snr >= 0.5
        for gas, release in truths.items()
        for number, snr in enumerate(release.snr, 1)
    }


CASES = {
    "The demo": demo,
    "Three gases, no drift": partial(reference_case, drift=0),
    "Three gases": partial(reference_case, drift=1),
    "Three gases, five times the drift": partial(reference_case, drift=5),
    "Field": field_trial,
    "Field, with a vehicle": partial(field_trial, intruder="vehicle"),
    "Field, with dust": partial(field_trial, intruder="dust"),
    "Field, with a cloud": partial(field_trial, intruder="cloud"),
}


def trial(case, seed):
    """Return, by recipe, the share of plume among the kept pixels, their count, and the pairs."""
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        config, is_plume = CASES[case](Path(scratch), seed)
        for recipe in RECIPES:
            try:
                output = run_rules(Path(scratch), recipe=recipe, bands={"shared": "none"}, **config)
            except InputError:
                continue
            kept = three_gases.values_at(pixels_of(output), is_plume)
            found[recipe] = kept.mean(), len(kept), summary_of(output)["pairs"]
    return found


def print_row(case, recipe, runs, n_seeds):
    name = recipe if len(runs) == n_seeds else f"{recipe} ({n_seeds - len(runs)} refused)"
    if not runs:
        row(case, name, *["–"] * 5)
        return
    shares, counts, by_run = zip(*runs, strict=True)
    pairs = [pair for run_pairs in by_run for pair in run_pairs]
    sizes = [len(pair["kept"]) for pair in pairs]
    reduced = [100 * pair["accuracy"]["reduced"] for pair in pairs]
    row(
        case,
        name,
        f"{np.mean(counts):,.0f}",
        f"{100 * np.mean(shares):.1f} ({100 * min(shares):.1f})",
        f"{np.median(sizes):g} ({max(sizes)})",
        f"{np.mean(reduced):.1f} ({min(reduced):.1f})",
        f"{100 * max(pair['loss'] for pair in pairs):.1f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=710, help="lower ones served development")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with ProcessPoolExecutor(2) as pool:
        jobs = list(product(CASES, seeds))
        results = dict(zip(jobs, pool.map(trial, *zip(*jobs, strict=True)), strict=True))
    columns = "Plume, % (least)", "Bands (most)", "Reduced, % (least)", "Largest loss, points"
    header("Scene", "Recipe", "Pixels", *columns)
    for case, recipe in product(CASES, RECIPES):
        runs = [results[case, seed][recipe] for seed in seeds if recipe in results[case, seed]]
        print_row(case, recipe, runs, len(seeds))


if __name__ == "__main__":
    main()
