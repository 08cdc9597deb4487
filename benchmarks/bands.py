"""Judge BandSelector against its peers on Indian Pines and other data: `make bench-bands`."""

import argparse
import time
import warnings
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE, mutual_info_classif
from sklearn.model_selection import (
    GridSearchCV,
    GroupShuffleSplit,
    StratifiedKFold,
    train_test_split,
)
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.workloads import indian_pines, indian_pines_fields, mixtures
from svmbands import BandSelector
from svmbands.analysis.problem import BALANCE
from svmbands.selection.bands.search import BandSearch
from svmbands.selection.criteria.classes import DiscriminantCriterion, SvmCriterion
from svmbands.selection.criteria.discriminant_score import is_collinear
from svmbands.selection.search_data import THOROUGH, SearchData
from svmbands.selection.training_set import TrainingSet

HARD_PAIRS = [(2, 3), (10, 11), (2, 11)]


def evenly_spaced(X, y, groups, seed, counts):
    return [((np.arange(count) + 0.5) * X.shape[1] / count).astype(int) for count in counts]


def mutual_information(X, y, groups, seed, counts):
    order = np.argsort(-mutual_info_classif(X, y, random_state=seed))
    return [order[:count] for count in counts]


def l1_linear_svc(X, y, groups, seed, counts):
    weights = LinearSVC(penalty="l1", C=0.1, random_state=seed).fit(X, y).coef_
    order = np.argsort(-np.linalg.norm(weights, axis=0))
    return [order[:count] for count in counts]


def forward_qda(X, y, groups, seed, counts):
    """Add the band that most raises the three-fold accuracy of a regularised QDA."""
    y = np.unique(y, return_inverse=True)[1]
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
    chosen = []
    while len(chosen) < max(counts):
        correct = sum(_qda_hits(X[a], y[a], X[b], y[b], chosen) for a, b in folds)
        correct[chosen] = -1
        chosen.append(int(correct.argmax()))
    return [chosen[:count] for count in counts]


def _qda_hits(X, y, X_test, y_test, chosen, ridge=0.01):
    """Correct predictions with each band added, by conditioning it on the chosen ones."""
    classes, densities = np.unique(y), []
    for label in classes:
        mean = X[y == label].mean(axis=0)
        members, test = X[y == label] - mean, X_test - mean
        cross = members[:, chosen].T @ members / len(members)
        root = np.linalg.cholesky(cross[:, chosen] + ridge * np.eye(len(chosen)))
        slopes, known = np.linalg.solve(root, cross), np.linalg.solve(root, test[:, chosen].T).T
        variance = members.var(axis=0) + ridge - (slopes**2).sum(axis=0)
        distance = (known**2).sum(axis=1)[:, None] + (test - known @ slopes) ** 2 / variance
        log_det = 2 * np.log(root.diagonal()).sum() + np.log(variance)
        densities.append(np.log(len(members)) - (distance + log_det) / 2)
    return (classes[np.argmax(densities, axis=0)] == y_test[:, None]).sum(axis=0)


def svm_rfe(X, y, groups, seed, counts):
    step, left, sets = max(5, X.shape[1] // 40), np.arange(X.shape[1]), {}
    for count in sorted(counts, reverse=True):
        selector = RFE(SVC(kernel="linear"), n_features_to_select=count, step=step)
        sets[count] = left = left[selector.fit(X[:, left], y).support_]
    return [sets[count] for count in counts]


def band_selector(X, y, groups, seed, counts):
    selectors = [BandSelector(count, random_state=seed) for count in counts]
    return [selector.fit(X, y, groups).get_support(indices=True) for selector in selectors]


def workflow(X, y, groups, seed, counts):
    """The same search with the workflow's parameters: a pair's for two classes, else the shared."""
    y = np.unique(y, return_inverse=True)[1]
    pixels = TrainingSet.shuffled(X, y, groups, np.arange(len(y)), seed)
    sample = SearchData.of(pixels, THOROUGH)
    if y.max() > 1 and is_collinear(pixels):
        search = BandSearch(DiscriminantCriterion(sample))
    else:
        search = BandSearch(SvmCriterion(sample, BALANCE, may_curve=False))
    return [search.best(count).support for count in counts]


def all_bands(X, y, groups, seed, counts):
    return [np.arange(X.shape[1])] * len(counts)


OURS = ("BandSelector", "Workflow")
METHODS = {
    "Evenly spaced": evenly_spaced,
    "Mutual information": mutual_information,
    "L1 LinearSVC": l1_linear_svc,
    "Forward QDA": forward_qda,
    "SVM-RFE": svm_rfe,
    "BandSelector": band_selector,
    "Workflow": workflow,
    "All bands": all_bands,
}
PEERS = METHODS.keys() - {*OURS, "All bands"}


def random_split(X, y, share, seed):
    rows = np.arange(len(y))
    return X, y, None, *train_test_split(rows, train_size=share, stratify=y, random_state=seed)


def pines(seed):
    return [random_split(*indian_pines()[:2], 0.1, seed)]


def pines_blocks(seed):
    """As many training pixels as `pines`, drawn from half of the 16 x 16 blocks."""
    X, y, blocks = indian_pines()
    pool, test = next(GroupShuffleSplit(1, train_size=0.5, random_state=seed).split(X, y, blocks))
    train = np.random.default_rng(seed).choice(pool, len(y) // 10, replace=False)
    return [(X, y, blocks, train, test)]


def pines_fields(seed):
    """As many training pixels as `pines`. A third of each class's fields is held out whole.

    A class with only one field is trained on, but cannot be tested.
    """
    (X, y, _), fields = indian_pines(), indian_pines_fields()
    rng, is_test = np.random.default_rng(seed), np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        of_class = rng.permutation(np.unique(fields[y == label]))
        is_test |= np.isin(fields, of_class[: round(len(of_class) / 3)])
    train = rng.choice(np.flatnonzero(~is_test), len(y) // 10, replace=False)
    return [(X, y, fields, train, np.flatnonzero(is_test))]


def pines_pairs(seed):
    X, y, _ = indian_pines()
    masks = [np.isin(y, pair) for pair in HARD_PAIRS]
    return [random_split(X[mask], y[mask], 0.5, seed) for mask in masks]


def pines_four(seed):
    """Corn and soybeans under two kinds of tillage each, which are hard to tell apart."""
    X, y, _ = indian_pines()
    is_kept = np.isin(y, HARD_PAIRS)
    return [random_split(X[is_kept], y[is_kept], 0.15, seed)]


def pines_20(seed):
    X, y, _ = indian_pines()
    return [random_split(X.reshape(len(X), 20, 10).mean(axis=2), y, 0.1, seed)]


def digits(seed):
    return [random_split(*load_digits(return_X_y=True), 0.4, seed)]


def wide(seed):
    return [random_split(*mixtures(2400, 2000, seed=seed), 1 / 6, seed)]


# Title, splits, counts, the judge's kernel.
TASKS = {
    "pines": ("Indian Pines, 16 classes", pines, (5, 10, 20), "rbf"),
    "blocks": ("Indian Pines, spatial blocks", pines_blocks, (5, 10, 20), "rbf"),
    "fields": ("Indian Pines, new fields", pines_fields, (5, 10, 20), "rbf"),
    "pairs": ("Three hard pairs, linear", pines_pairs, (3, 5, 10), "linear"),
    "four": ("Indian Pines, four classes", pines_four, (3, 5, 10), "rbf"),
    "binned": ("Indian Pines binned to 20 bands", pines_20, (2, 3, 5), "rbf"),
    "digits": ("Handwritten digits, 64 pixels", digits, (2, 5, 10), "rbf"),
    "wide": ("Simulated mixtures, 2,000 bands", wide, (2, 5, 10), "rbf"),
}


def judge(kernel, X, y, X_test, y_test):
    if kernel == "lda":
        return 100 * LinearDiscriminantAnalysis().fit(X, y).score(X_test, y_test)
    if kernel == "linear":
        model, grid = LinearSVC(), {"C": [0.1, 1, 10, 100]}
    else:
        model, grid = SVC(), {"C": [10, 100, 1000], "gamma": np.array([0.1, 0.4, 1.6]) / X.shape[1]}
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return 100 * GridSearchCV(model, grid, cv=folds).fit(X, y).score(X_test, y_test)


def trial(task, method, seed):
    """The accuracy at each count, and the seconds that choosing took for one count."""
    warnings.simplefilter("ignore")
    _, splits, counts, kernel = TASKS[task]
    results = []
    with threadpool_limits(1):
        for X, y, groups, train, test in splits(seed):
            spread = X[train].std(axis=0)
            X = (X - X[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
            units = None if groups is None else groups[train]
            start = time.perf_counter()
            sets = METHODS[method](X[train], y[train], units, seed, counts)
            # Ours search once for each count; a peer ranks the bands once for all counts.
            seconds = (time.perf_counter() - start) / (len(counts) if method in OURS else 1)
            scores = {
                bands: judge(kernel, X[train][:, bands], y[train], X[test][:, bands], y[test])
                for bands in set(map(tuple, sets))
            }
            results.append([*(scores[tuple(bands)] for bands in sets), seconds])
    return np.mean(results, axis=0)


def cells(values):
    errors = values.std(axis=0, ddof=1) / np.sqrt(len(values))
    return " | ".join(
        f"{m:.1f} ± {e:.1f}" for m, e in zip(values.mean(axis=0), errors, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--first-seed", type=int, default=100, help="0-19 served development")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for task in options.tasks:
        title, _, counts, _ = TASKS[task]
        runs = product(options.methods, seeds)
        results = Parallel(options.jobs)(delayed(trial)(task, *run) for run in runs)
        table = np.reshape(results, (len(options.methods), len(seeds), -1))
        print(f"\n| {title} |", " | ".join(f"K = {count}" for count in counts), "| Seconds |")
        print("| --- " * (len(counts) + 2) + "|")
        for method, values in zip(options.methods, table, strict=True):
            print(
                f"| {method} | {cells(values[:, :-1])} | {values[:, -1].mean():.1f} |", flush=True
            )
        scores = dict(zip(options.methods, table[:, :, :-1], strict=True))
        peers = np.array([values for method, values in scores.items() if method in PEERS])
        if len(peers) and "BandSelector" in scores:
            rival = peers[peers.mean(axis=1).argmax(axis=0), :, np.arange(len(counts))].T
            leads = scores["BandSelector"] - rival
            print(f"| Lead over the best peer | {cells(leads)} | |", flush=True)


if __name__ == "__main__":
    main()
