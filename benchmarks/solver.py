"""Time the sparse SVM against HiGHS at its fastest, one thread each: `make bench`."""

import argparse
import statistics
import time
import tracemalloc
import warnings

import highspy
import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.workloads import pines_pair, two_gases
from svmbands import SparseSVM, sparse_svm_path

PATH = np.logspace(-3, 0, 20)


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
    m, n = X.shape
    matrix = sparse.csc_array(np.column_stack([X, np.ones(m)]).T * signs(y))
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = m, n + 1
    program.col_cost_ = -np.ones(m)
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


def best_highs(X, y, Cs, methods):
    """The median time of the better method, and the optima."""
    first = {method: highs_dual(X, y, Cs, method) for method in methods}
    best = min(first, key=lambda method: first[method][0])
    more = [highs_dual(X, y, Cs, best)[0] for _ in range(2)]
    return statistics.median([first[best][0], *more]), first[best][1]


def textbook_primal(X, y, C):
    m, n = X.shape
    signed = signs(y)[:, None] * X
    rows = sparse.hstack([-signed, signed, -signs(y)[:, None], -sparse.eye(m)])
    bounds = [(0, None)] * 2 * n + [(None, None)] + [(0, None)] * m
    return linprog(np.r_[np.ones(2 * n), 0, np.full(m, C)], rows, -np.ones(m), bounds=bounds)


def single_fit(name, X, y, C, others):
    ours, model = timed(lambda: SparseSVM(C).fit(X, y), 9)
    peer, (optimum,) = best_highs(X, y, [C], ("simplex", "ipm"))
    error = abs(objective(X, y, C, model.coef_[0], model.intercept_[0]) / optimum - 1)
    assert error < 1e-7
    assert model.solver_ == "svmbands"
    primal = liblinear = "not run"
    if others and len(X) < 100_000:
        primal = f"{timed(lambda: textbook_primal(X, y, C), 1)[0]:.2f}"
    if others:
        rival = LinearSVC(penalty="l1", C=C, random_state=0)
        liblinear = f"{timed(lambda: rival.fit(X, y), 1)[0]:.2f}"
    row(name, C, f"{ours:.4f}", f"{peer:.3f}", f"{peer / ours:.1f}", primal, liblinear)
    return peer / ours


def path(name, X, y):
    ours, (coefs, intercepts) = timed(lambda: sparse_svm_path(X, y, PATH), 5)
    peer, optima = best_highs(X, y, PATH, ("simplex",))
    found = [objective(X, y, *point) for point in zip(PATH, coefs, intercepts, strict=True)]
    np.testing.assert_allclose(found, optima, rtol=1e-7)
    row(name, f"{ours:.4f}", f"{peer:.3f}", f"{peer / ours:.1f}")
    return peer / ours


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


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="skip the primal and LinearSVC")
    others = not parser.parse_args().quick
    warnings.simplefilter("ignore", ConvergenceWarning)
    data = {
        "13,000 × 20, nearly separable": (two_gases(13_000, noise=0.08), [1]),
        "13,000 × 20, overlapping": (two_gases(13_000, noise=0.3), [1, 0.01]),
        "Indian Pines, 3,883 × 200": (pines_pair(), [1, 0.05]),
        "130,000 × 20": (two_gases(130_000, noise=0.3), [0.1]),
    }
    first = timed(lambda: SparseSVM().fit(*two_gases(100, noise=0.3)), 1)[0]
    print(f"The first fit, which compiles or loads the compiled loops, takes {first:.1f} s.\n")
    row("Case", "C", "svmbands (s)", "Best HiGHS (s)", "Ratio", "Primal (s)", "LinearSVC (s)")
    row(*["---"] * 7)
    ratios = [single_fit(name, *Xy, C, others) for name, (Xy, Cs) in data.items() for C in Cs]
    row("Geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.1f}", "", "")
    print()
    row("Path of 20 values of C", "svmbands (s)", "Warm HiGHS (s)", "Ratio")
    row(*["---"] * 4)
    ratios = [path(name, *data[name][0]) for name in list(data)[:3]]
    row("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}")
    print()
    scaling()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
