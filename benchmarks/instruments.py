"""Models on another instrument or season, before and after `transfer`: `make bench-instruments`.

DATA is a folder with four files that NumPy saved. In corn.npz and cane.npz, `X_name` holds the same
samples on each instrument, with the wavelengths in `nm` or `nm_name`. barley.npz and leaves.npz
have one `X`, with each sample's `country` or `species`. Each also holds its quantities.
"""

import argparse
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.commands import header, row
from svmbands import InputError, predict
from svmbands.analysis.shared_bands import choose_shared, shared_problems, train_shared
from svmbands.deploy.transfer import transfer_model
from svmbands.prediction import table_view
from svmbands.sensor.model_file import read_model, save_model
from tests.studies import dataset_of

COUNT, DRAWS, BATCH = 5, 10, 15  # bands; sets of known samples, or batches; rows of a batch at home
INSTRUMENTS = [
    *product(["corn"], ["m5"], ["mp5", "mp6"], ["oil", "protein", "starch"]),
    *product(["corn"], ["mp5"], ["m5", "mp6"], ["moisture", "protein"]),
    *product(["cane"], ["micronir"], ["nano", "tellspec"], ["TS", "CP"]),
    *product(["cane"], ["f750"], ["scio"], ["TS", "CP"]),
]
SEASONS = [
    *product(["barley"], ["France"], ["Italy"], ["protein", "moisture"]),
    *product(["barley"], ["Italy"], ["France"], ["protein"]),
    *product(["leaves"], ["others"], ["HEAN3", "POPUL"], ["nitrogen", "lma"]),
]


class Samples(NamedTuple):
    spectra: np.ndarray
    nm: np.ndarray
    values: np.ndarray

    def take(self, rows):
        return Samples(self.spectra[rows], self.nm, self.values[rows])

    def saved(self, path):
        rows = np.column_stack([self.values, self.spectra])
        heading = ",".join(["y", *(f"{each:.6g} nm" for each in self.nm)])
        np.savetxt(path, rows, "%.7g", ",", header=heading, comments="")
        return path


def samples_of(data, case, rng):
    """Return the samples to train on, new ones at home, and new ones elsewhere."""
    name, home, away, quantity = case
    file = np.load(data / f"{name}.npz")
    values = file[quantity]
    order = rng.permutation(np.flatnonzero(np.isfinite(values)))
    if "X" in file:
        whole = Samples(file["X"], file["nm"], values).take(order)
        is_away = file["country" if "country" in file else "species"][order] == away
        here, cut = whole.take(~is_away), 3 * (~is_away).sum() // 4
        return here.take(slice(cut)), here.take(slice(cut, None)), whole.take(is_away)
    here, there = (
        Samples(file[f"X_{each}"], file["nm" if "nm" in file else f"nm_{each}"], values).take(order)
        for each in (home, away)
    )
    # The model must keep to the range that both instruments have.
    shared = (here.nm > there.nm.min() + 5) & (here.nm < there.nm.max() - 5)
    here, cut = Samples(here.spectra[:, shared], here.nm[shared], here.values), 6 * len(order) // 10
    return here.take(slice(cut)), here.take(slice(cut, None)), there.take(slice(cut, None))


def trained(folder, samples, **config):
    """Return the path of the model that a run would store, without the folds that test it."""
    samples.saved(folder / "training.csv")
    data, _, study = dataset_of(folder, {"table": {"file": "training.csv", "value": "y"}} | config)
    (problem,) = shared_problems(data, study.training)
    stored = train_shared(problem, choose_shared(problem, COUNT)).with_stored().stored
    save_model(folder / "model.h5", stored.model())
    return folder / "model.h5"


def predicted(model, folder, samples):
    (result,) = predict(model, samples.saved(folder / "new.csv"))
    return result


def is_flagged(result):
    return any(each.code == "batch-differs" for each in result.warnings)


def misses(result, samples):
    return (samples.values < result.low) | (samples.values > result.high)


def bias_removed(model, folder, known, new):
    """Return the predictions after the transfer of release 0.2.0, which left the weights alone."""
    stored = read_model(model)
    head = stored.head
    ours, theirs = (
        table_view(stored, each.saved(folder / "bias.csv"), None)[1].image.view(1)[:, 0]
        for each in (known, new)
    )
    if (head.decide(ours) == 2).mean() >= 0.5:
        expected = np.vander(known.values - head.value_range[0], 2) @ head.trend
        head = replace(head, offsets=(ours - expected).mean(axis=0))
    return head.values(theirs) - (head.values(ours) - known.values).mean()


def rmse(values, samples):
    return np.sqrt(np.mean((values - samples.values) ** 2))


def at_home(model, folder, samples, rng):
    for _ in range(DRAWS):
        batch = samples.take(rng.permutation(len(samples.values))[:BATCH])
        yield "flagged at home", is_flagged(predicted(model, folder, batch))
    highest = samples.take(np.argsort(samples.values)[-(len(samples.values) // 3) :])
    yield "flagged at home, highest third", is_flagged(predicted(model, folder, highest))
    yield "flagged at home, all", is_flagged(predicted(model, folder, samples))
    yield "held at home", 1 - misses(predicted(model, folder, samples), samples).mean()


def transferred(model, folder, samples, count, rng):
    for draw in range(DRAWS):
        order = rng.permutation(len(samples.values))
        known, new = samples.take(order[:count]), samples.take(order[count:])
        moved = folder / f"moved_{count}_{draw}.h5"
        try:
            transfer_model(model, known.saved(folder / "known.csv"), moved)
        except InputError:
            yield f"refused, {count}", True
            continue
        result = predicted(moved, folder, new)
        before = rmse(bias_removed(model, folder, known, new), new)
        yield f"refused, {count}", False
        yield f"log ratio, {count}", np.log(rmse(result.values, new) / before)
        yield f"held, {count}", 1 - misses(result, new).mean()
        yield f"outside, {count}", result.outside.mean()


def trial(data, case, seed):
    rng = np.random.default_rng(seed)
    training, here, there = samples_of(data, case, rng)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = trained(folder, training)
        result = predicted(model, folder, there)
        stated = rmse(predicted(model, folder, here).values, here)
        return [
            *at_home(model, folder, here, rng),
            ("log error", np.log(rmse(result.values, there) / stated)),
            ("held", 1 - misses(result, there).mean()),
            ("flagged", is_flagged(result)),
            ("missed unflagged", (misses(result, there) & ~result.outside).mean()),
            *transferred(model, folder, there, 5, rng),
            *transferred(model, folder, there, 10, rng),
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--first-seed", type=int, default=100, help="0 to 9 served development")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    table = defaultdict(lambda: defaultdict(list))
    with ProcessPoolExecutor(2) as pool:
        for kind, cases in (("Instruments", INSTRUMENTS), ("Seasons", SEASONS)):
            jobs = [pool.submit(trial, options.data, *each) for each in product(cases, seeds)]
            for name, figure in (each for job in jobs for each in job.result()):
                table[name][kind].append(figure)
    header("In %, or as a geometric mean", "Instruments", "Seasons")
    for name, by_kind in table.items():
        means = [np.mean(each) for each in by_kind.values()]
        is_log = name.startswith("log ")
        cells = (f"{np.exp(mean):.2f}" if is_log else f"{100 * mean:.1f}" for mean in means)
        row(name.removeprefix("log "), *cells)


if __name__ == "__main__":
    main()
