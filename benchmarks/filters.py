"""Judge FilterDesigner against chosen bands and equal bins: part of `make bench-bands`."""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedGroupKFold
from threadpoolctl import threadpool_limits

from benchmarks import bands
from svmbands import BandSelector, FilterDesigner, SparseSVM
from svmbands.io.table import read_table

WIDTHS_NM = (10, 300)
PINES_NM = np.loadtxt(
    Path(__file__).parents[1] / "examples" / "indian_pines_wavelengths.csv",
    delimiter=",",
    skiprows=1,
    usecols=1,
)
# The band benchmark's task, the wavelengths in nm, and the counts.
TASKS = {
    "pines": (PINES_NM, (5, 10)),
    "blocks": (PINES_NM, (5, 10)),
    "pairs": (PINES_NM, (2, 5)),
    "binned": (PINES_NM.reshape(20, 10).mean(axis=1), (2, 5)),
    "wide": (np.linspace(1000, 2500, 2000), (2, 5, 10)),
}


def table_splits(table, seed):
    """Three splits, each of which holds out a third of the groups."""
    X, y = table.spectra, np.array(table.labels)
    folds = StratifiedGroupKFold(3, shuffle=True, random_state=seed).split(X, y, table.groups)
    return [(X, y, np.array(table.groups), train, test) for train, test in folds]


def trial(splits, nm, count, kernel, seed):
    """The accuracies of bins, bands and filters, and the seconds that the last two took."""
    warnings.simplefilter("ignore")
    SparseSVM().fit([[0], [1], [2]], [0, 1, 1])  # loading the solver is no part of either time
    results = []
    with threadpool_limits(1):
        for X, y, groups, train, test in splits(seed):
            outputs = [np.transpose([part.mean(axis=1) for part in np.array_split(X, count, 1)])]
            seconds = []
            for method in BandSelector(count, seed), FilterDesigner(count, nm, WIDTHS_NM, seed):
                start = time.perf_counter()
                method.fit(X[train], y[train], None if groups is None else groups[train])
                seconds.append(time.perf_counter() - start)
                outputs.append(method.transform(X))
            scaled = [(Z - Z[train].mean(axis=0)) / Z[train].std(axis=0) for Z in outputs]
            scores = [bands.judge(kernel, Z[train], y[train], Z[test], y[test]) for Z in scaled]
            results.append([*scores, *seconds])
    return np.mean(results, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="*", choices=TASKS, default=list(TASKS))
    parser.add_argument("--table", nargs=3, metavar=("FILE", "LABEL", "GROUP"), help="in nm")
    parser.add_argument("--first-seed", type=int, default=100, help="0-19 served development")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    tasks = [(*bands.TASKS[task][:2], *TASKS[task], bands.TASKS[task][3]) for task in options.tasks]
    if options.table:
        path, label, group = options.table
        table = read_table(Path(path), label=label, group=group)
        splits = partial(table_splits, table)
        for kernel in ("rbf", "lda"):
            title = f"{Path(path).stem}, {kernel.upper()}"
            tasks.append((title, splits, table.wavelengths, (2, 3, 5, 10), kernel))
    print(
        "\n| Data | K | Equal bins | Chosen bands | Filters | Lead over the better | Time ratio |"
    )
    print("| --- " * 7 + "|")
    for title, splits, nm, counts, kernel in tasks:
        for count in counts:
            runs = (delayed(trial)(splits, nm, count, kernel, seed) for seed in seeds)
            scores, seconds = np.hsplit(np.array(Parallel(options.jobs)(runs)), [3])
            leads = scores[:, 2] - scores[:, scores[:, :2].mean(axis=0).argmax()]
            cells = bands.cells(np.column_stack([scores, leads]))
            ratio = seconds[:, 1].sum() / seconds[:, 0].sum()
            print(f"| {title} | {count} | {cells} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
