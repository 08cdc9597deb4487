"""How many band sets stay the same when two pixels of a study go dead: `make bench-steadiness`."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from spectral import envi

from svmbands.analysis.pairs import choose_pair
from svmbands.analysis.shared_bands import choose_shared, shared_problems
from svmbands.config.settings import SvmSettings
from svmbands.selection.crossval import TOLERANCE
from svmbands.solver.voting import class_pairs
from svmbands.storage.work import load
from svmbands.study.plans import TrainingPlan
from tests.workflow.helpers import pixels_of, run_rules, save_release

DEFAULTS = TrainingPlan(TOLERANCE, SvmSettings(), seed=0)


def demo(folder, seed):
    run_rules(folder, "simulate", simulate={}, output="demo")
    paths = {gas: f"demo/simulated/{gas}" for gas in ("GAA", "MeS", "TEP")}
    return {
        gas: {"cubes": f"{path}/release_*.hdr", "background": f"{path}/clear_*.hdr"}
        for gas, path in paths.items()
    }


def strangers(folder, seed):
    options = {"size": 96, "strength": 0.25}
    return {
        name: save_release(folder / name, seed, 3 * seed + gas, **options)[0]
        for gas, name in enumerate("ABC")
    }


def band_sets(folder, releases):
    """The shared set and each pair's, with every count left to `auto`."""
    data = load(run_rules(folder, "split", releases=releases) / "work" / "dataset.h5")
    shared = choose_shared(shared_problems(data, DEFAULTS)[0], None)
    pairs = [choose_pair(data, pair, None, DEFAULTS).filters for pair in class_pairs(3)]
    return [(filters.support + 1).tolist() for filters in (shared, *pairs)]


def sets_that_stay(make_releases, seed, n_trials):
    """Only training pixels die, since test pixels cannot change the bands."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng, same = Path(scratch), np.random.default_rng(seed), []
        releases = make_releases(folder, seed)
        before, pixels = band_sets(folder, releases), pixels_of(folder / "out")
        for _ in range(n_trials):
            victims = []
            for index in rng.choice(np.flatnonzero(~pixels["is_test"]), 2, replace=False):
                cube = envi.open(str(folder / pixels["source"][index])).open_memmap(writable=True)
                spectrum = cube[pixels["row"][index], pixels["column"][index]]
                victims.append((spectrum, spectrum.copy()))
                spectrum[:] = 0
            for header in folder.rglob("*.hdr"):
                header.touch()  # writing through a memory map need not change a file's date
            same += [a == b for a, b in zip(before, band_sets(folder, releases), strict=True)]
            for spectrum, values in victims:
                spectrum[:] = values
    return same


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=3)
    n_trials = parser.parse_args().trials
    print("| Study | Band sets that stayed the same |\n| --- | --- |")
    for title, make_releases, seeds in (
        ("Four studies from the second simulator", strangers, range(300, 304)),
        ("The demo", demo, [0]),
    ):
        same = [each for seed in seeds for each in sets_that_stay(make_releases, seed, n_trials)]
        print(f"| {title} | {sum(same)} of {len(same)} |", flush=True)


if __name__ == "__main__":
    main()
