"""Time the sparse SVM against HiGHS at its fastest, one thread each: `make bench`."""

import argparse
import statistics
import time
import tracemalloc
import warnings
from itertools import product
from typing import NamedTuple

import highspy
import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.commands import header, row
from benchmarks.workloads import pines_pair, two_gases
from svmbands import SparseSVM, SparseSVR, sparse_svm_path

PATH, EPSILON = np.logspace(-3, 0, 20), 0.1


def timed(function, repeats):
    """The median time in seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def signs(y):
    return np.where(y == y.max(), 1.0, -1.0)


def objective(X, y, C, w, b):
    return np.abs(w).sum() + C * np.maximum(0, 1 - signs(y) * (X @ w + b)).sum()


def highs_dual(X, y, Cs, method):
    """The fastest of `method`'s runs is the peer. Only its solves are timed, not its set-up."""
    (m, n), margins = X.shape, np.ones(len(X))
    if y.dtype.kind == "f":  # a quantity
        X, m, margins = np.vstack([X, X]), 2 * m, np.r_[y, -y] - EPSILON
        y = np.arange(m) < m / 2
    matrix = sparse.csc_array(np.column_stack([X, np.ones(m)]).T * signs(y))
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = m, n + 1
    program.col_cost_ = -margins
    program.col_lower_, program.col_upper_ = np.zeros(m), np.full(m, Cs[0])
    program.row_lower_, program.row_upper_ = np.r_[-np.ones(n), 0], np.r_[np.ones(n), 0]
    program.a_matrix_.start_, program.a_matrix_.index_ = matrix.indptr, matrix.indices
    program.a_matrix_.value_ = matrix.data
    highs = highspy.Highs()
    options = {"output_flag": False, "presolve": "off", "threads": 1, "solver": method}
    for option, value in options.items():
        highs.setOptionValue(option, value)
    highs.passModel(program)
    seconds, optima = 0.0, []
    for C in Cs:
        highs.changeColsBounds(m, np.arange(m), np.zeros(m), np.full(m, C))
        seconds += timed(highs.run, 1)[0]
        optima.append(-highs.getObjectiveValue())
    return seconds, optima


def in_turns(ours, X, y, Cs, methods):
    """The median seconds of `ours` and of HiGHS's better method, and their last results.

    They take turns, so that a slow spell of the machine falls on both.
    """
    best = min(methods, key=lambda method: highs_dual(X, y, Cs, method)[0] if methods[1:] else 0)
    turns = [(*timed(ours, 3), *highs_dual(X, y, Cs, best)) for _ in range(3)]
    seconds, results, peer, optima = zip(*turns, strict=True)
    return statistics.median(seconds), statistics.median(peer), results[-1], optima[-1]


class Draw(NamedTuple):
    """One problem's times."""

    ratio: float
    ours: float
    peer: float
    reads: float  # products of X with a vector that take as long as ours

    @classmethod
    def of(cls, ours, peer, X):
        return cls(peer / ours, ours, peer, ours / timed(lambda: X @ X[0], 25)[0])


def textbook_primal(X, y, C):
    m, n = X.shape
    signed = signs(y)[:, None] * X
    rows = sparse.hstack([-signed, signed, -signs(y)[:, None], -sparse.eye(m)])
    bounds = [(0, None)] * 2 * n + [(None, None)] + [(0, None)] * m
    return linprog(np.r_[np.ones(2 * n), 0, np.full(m, C)], rows, -np.ones(m), bounds=bounds)


def single_fit(X, y, C):
    methods = "simplex", "ipm"
    ours, peer, model, (optimum,) = in_turns(lambda: SparseSVM(C).fit(X, y), X, y, [C], methods)
    assert abs(objective(X, y, C, model.coef_[0], model.intercept_[0]) / optimum - 1) < 1e-7
    assert model.solver_ == "svmbands"
    return Draw.of(ours, peer, X)


def regression_fit(rows, bands, C, seed):
    """Standardized mixtures of eight compounds, with noise; the quantity is the first one."""
    rng = np.random.default_rng(seed)
    amounts, centres = rng.random((rows, 8)), rng.random((8, 1))
    X = amounts @ np.exp(-(((np.linspace(0, 1, bands) - centres) / 0.15) ** 2))
    X += 0.01 * rng.standard_normal(X.shape)
    X, y = ((each - each.mean(axis=0)) / each.std(axis=0) for each in (X, amounts[:, 0]))
    y += 0.1 * rng.standard_normal(rows)
    methods = ("simplex", "ipm") if rows < 50_000 else ("ipm",)
    fit = SparseSVR(C, EPSILON).fit
    ours, peer, model, (optimum,) = in_turns(lambda: fit(X, y), X, y, [C], methods)
    slack = np.maximum(0, np.abs(y - model.predict(X)) - EPSILON).sum()
    assert abs((np.abs(model.coef_).sum() + C * slack) / optimum - 1) < 1e-7
    assert model.solver_ == "svmbands"
    return Draw.of(ours, peer, X)


def regression_table():
    shapes = (200, 700), (1000, 200), (10_000, 50), (100_000, 20)
    cases = (
        (f"{m:,} × {n}, C = {C}", [regression_fit(m, n, C, 100 + seed) for seed in range(2)])
        for (m, n), C in product(shapes, (0.1, 1))
    )
    table("One fit of a quantity", cases)


def path(X, y):
    ours, peer, models, optima = in_turns(
        lambda: sparse_svm_path(X, y, PATH), X, y, PATH, ("simplex",)
    )
    found = [objective(X, y, *point) for point in zip(PATH, *models, strict=True)]
    np.testing.assert_allclose(found, optima, rtol=1e-7)
    return Draw.of(ours, peer, X)


def others(X, y, C):
    primal = timed(lambda: textbook_primal(X, y, C), 1)[0] if len(X) < 100_000 else None
    liblinear = timed(lambda: LinearSVC(penalty="l1", C=C, random_state=0).fit(X, y), 1)[0]
    return f"{primal:.2f}" if primal else "not run", f"{liblinear:.2f}"


def table(title, cases):
    """`cases` yields each one's name and draws. A row shows the draw with the least ratio."""
    header(title, "svmbands (ms)", "HiGHS (ms)", "Least ratio", "Greatest", "Reads of X")
    ends = []
    for name, draws in cases:
        least, most = min(draws), max(draws)
        ends.append((least.ratio, most.ratio))
        times = f"{1e3 * least.ours:.1f}", f"{1e3 * least.peer:.0f}"
        row(name, *times, *(f"{each:.0f}" for each in (*ends[-1], least.reads)))
    means = (f"{statistics.geometric_mean(each):.0f}" for each in zip(*ends, strict=True))
    row("Geometric mean", "", "", *means, "")


def scaling():
    small, large = two_gases(130_000, noise=0.3), two_gases(1_300_000, noise=0.3)
    seconds = [timed(lambda data=data: SparseSVM(0.1).fit(*data), 7)[0] for data in (small, large)]
    tracemalloc.start()
    SparseSVM(0.1).fit(*large)
    memory = 1 + tracemalloc.get_traced_memory()[1] / large[0].nbytes
    print(
        f"1,300,000 × 20 takes {seconds[1]:.3f} s, {seconds[1] / seconds[0]:.1f}× the time of "
        f"130,000 × 20. Peak memory, X included, is {memory:.2f}× the size of X."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="skip the primal and LinearSVC")
    is_quick = parser.parse_args().quick
    warnings.simplefilter("ignore", ConvergenceWarning)

    def gases(count, noises):
        return [two_gases(count, noise=noise, seed=100 + n) for n, noise in enumerate(noises)]

    data = {
        "13,000 × 20, nearly separable": (gases(13_000, (0.08, 0.08, 0.06, 0.04, 0.03)), [1]),
        "13,000 × 20, overlapping": (gases(13_000, [0.3] * 3), [1, 0.01]),
        "Indian Pines, 200 bands": (
            [pines_pair(*p) for p in ((2, 11), (2, 10), (3, 11))],
            [1, 0.05],
        ),
        "130,000 × 20": (gases(130_000, [0.3] * 3), [0.1]),
    }
    first = timed(lambda: SparseSVM().fit(*two_gases(2000, noise=0.3)), 1)[0]
    print(f"The first fit, which compiles or loads the compiled loops, takes {first:.1f} s.")
    fits = [(f"{name}, C = {C}", draws, C) for name, (draws, Cs) in data.items() for C in Cs]
    table("One fit", ((name, [single_fit(*Xy, C) for Xy in draws]) for name, draws, C in fits))
    regression_table()
    paths = ((name, [path(*Xy) for Xy in data[name][0]]) for name in list(data)[:3])
    table("Path of 20 values of C", paths)
    if not is_quick:
        header("The first draw", "Primal (s)", "LinearSVC (s)")
        for name, draws, C in fits:
            row(name, *others(*draws[0], C))
    print()
    scaling()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
