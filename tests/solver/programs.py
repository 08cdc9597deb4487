"""Awkward programs, and HiGHS on the textbook primal as their oracle."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

KINDS = [
    "plain",
    "separable",
    "standardized",
    "duplicate bands",
    "duplicate pixels",
    "constant bands",
    "contradictory",
    "wide",
    "imbalanced",
    "ties",
    "counts",
    "scales",
    "sorted",
    "noise",
    "sparse bands",
]


def awkward(kind, seed, max_pixels=400):
    """X, d and a C between 1e-4 and 1e4."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    m, n = int(rng.integers(8, max_pixels)), int(rng.integers(3, 30))
    if kind == "wide":
        m, n = int(rng.integers(4, 50)), int(rng.integers(60, 300))
    if kind == "imbalanced":
        m += 402
    d = np.where(rng.random(m) < 0.5, 1.0, -1.0)
    d[:2] = 1, -1
    if kind == "imbalanced":
        d = np.where(np.arange(m) % 201 == 0, 1.0, -1.0)
    if kind == "sorted":
        d.sort()
    shift = {"separable": 3.0, "noise": 0.0}.get(kind, rng.uniform(0.1, 1))
    X = rng.standard_normal((m, n)) + shift * np.outer(d, rng.standard_normal(n))
    if kind == "standardized":
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    elif kind == "duplicate bands":
        X = np.hstack([X, X[:, :2], -X[:, :1]])
    elif kind == "duplicate pixels":
        X, d = np.tile(X[: m // 3], (3, 1)), np.tile(d[: m // 3], 3)
    elif kind == "constant bands":
        X[:, :2] = 0.0, 7.3
    elif kind == "contradictory":
        shared = m if seed % 3 == 0 else m // 2
        X, d = np.vstack([X, X[:shared]]), np.r_[d, -d[:shared]]
    elif kind == "ties":
        X = X.round().clip(-1, 1)
    elif kind == "counts":
        X = (20_000 + 300 * X + 2000 * rng.standard_normal((m, 1))).round()
    elif kind == "scales":
        X = X * np.logspace(-3, 3, n)
    elif kind == "sparse bands":
        X = X * (rng.random(X.shape) < 0.05)
    return X, d, 10.0 ** rng.uniform(-4, 4)


def objective(X, d, C, w, b, order=1):
    return np.linalg.norm(w, order) + np.sum(C * np.maximum(0, 1 - d * (X @ w + b)))


def highs_objective(X, d, C, order=1):
    """The optimum over (w+, w-, b, slack, largest weight); C may be infinite."""
    m, n = X.shape
    signed = d[:, None] * (X - X.mean(axis=0))
    hard = np.isinf(C).any()
    rows = sparse.hstack([-signed, signed, -d[:, None], -sparse.eye(m), np.zeros((m, 1))])
    limits = -np.ones(m)
    if order != 1:
        eye = sparse.eye(n)
        rows = sparse.vstack(
            [rows, sparse.hstack([eye, eye, sparse.coo_array((n, m + 1)), -np.ones((n, 1))])]
        )
        limits = np.r_[limits, np.zeros(n)]
    cost = np.r_[np.full(2 * n, order == 1), 0, np.zeros(m) + (0 if hard else C), order != 1]
    bounds = [(0, None)] * 2 * n + [(None, None)] + [(0, 0 if hard else None)] * m + [(0, None)]
    for tolerance in (1e-10, 1e-8):
        options = dict.fromkeys(
            ["primal_feasibility_tolerance", "dual_feasibility_tolerance"], tolerance
        )
        result = linprog(cost, A_ub=rows, b_ub=limits, bounds=bounds, options=options)
        if result.status == 0:
            return result.fun
    raise AssertionError(result.message)
