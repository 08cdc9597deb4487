"""PLS regression, and the usual ways to choose K bands for it. Each sees training rows only."""

import numpy as np

FOLDS, MOST_COMPONENTS = 10, 20
SPA_STARTS, CARS_RUNS, CARS_STEPS, CARS_SHARE, CARS_COMPONENTS = 200, 20, 30, 0.8, 10


def ranks(groups, seed):
    """Each row's group's place in a seeded shuffle. RandomState's stream is frozen."""
    ids, group_index = np.unique(groups, return_inverse=True)
    return np.random.RandomState(seed).permutation(len(ids))[group_index]


def folds(groups, count=FOLDS):
    return [ranks(groups, 0) % count == fold for fold in range(count)]


def pls_path(X, y, most):
    """Centred PLS1: coefficients for 1 to `most` components, weights, and variance explained."""
    X, y, parts = X - X.mean(axis=0), y - y.mean(), []
    for _ in range(min(most, X.shape[1], len(X) - 1)):
        w = X.T @ y / np.linalg.norm(X.T @ y)
        t = X @ w
        p, q = X.T @ t / (t @ t), y @ t / (t @ t)
        X, y = X - np.outer(t, p), y - q * t
        parts.append((w, p, q, q * q * (t @ t)))
    W, P, q, explained = map(np.array, zip(*parts, strict=True))
    return np.cumsum(np.linalg.solve(W @ P.T, W) * q[:, None], axis=0), W, explained


def pls_components(X, y, groups):
    errors = 0
    for out in folds(groups):
        B = pls_path(X[~out], y[~out], MOST_COMPONENTS)[0]
        guess = (X[out] - X[~out].mean(axis=0)) @ B.T + y[~out].mean()
        errors = errors + ((guess - y[out, None]) ** 2).sum(axis=0)
    return int(errors.argmin()) + 1


def pls(X, y, groups):
    b = pls_path(X, y, pls_components(X, y, groups))[0][-1]
    return lambda new: (new - X.mean(axis=0)) @ b + y.mean()


def best_set(sets, X, y, groups):
    """The set of bands with the least cross-validated error of least squares."""
    X, masks = X - X.mean(axis=0), folds(groups, 5)

    def error(bands):
        Z = np.column_stack([np.ones(len(X)), X[:, bands]])
        fits = ((out, np.linalg.lstsq(Z[~out], y[~out])[0]) for out in masks)
        return sum(((Z[out] @ b - y[out]) ** 2).sum() for out, b in fits)

    return min(sets, key=error)


def greedy(X, k, merit, bands=()):
    """Add the band of most merit, once those so far are projected out."""
    X, bands = X - X.mean(axis=0), list(bands)
    for step in range(k):
        if step == len(bands):
            merits = merit(X)
            merits[bands] = -np.inf
            bands.append(int(merits.argmax()))
        unit = X[:, bands[step]] / np.linalg.norm(X[:, bands[step]])
        X = X - np.outer(unit, unit @ X)
    return bands


def equal_spacing(X, y, groups, k):
    return ((np.arange(k) + 0.5) * X.shape[1] / k).astype(int)


def forward(X, y, groups, k):
    return greedy(X, k, lambda R: (y @ R) ** 2 / ((R * R).sum(axis=0) + 1e-300))


def spa(X, y, groups, k):
    starts = np.unique(np.linspace(0, X.shape[1] - 1, SPA_STARTS).round().astype(int))
    R = np.linalg.qr(X - X.mean(axis=0), mode="r")
    R = np.vstack([R, -R])  # the same projections from fewer rows, and still centred
    R = R if len(R) < len(X) else X
    chains = [greedy(R, k, lambda R: np.einsum("ij,ij->j", R, R), [first]) for first in starts]
    return best_set(chains, X, y, groups)


def cars(X, y, groups, k):
    """With a decline that ends at exactly K bands; the best of several runs."""
    rng, sets = np.random.RandomState(0), []
    for _ in range(CARS_RUNS):
        left = np.arange(X.shape[1])
        for size in np.geomspace(X.shape[1], k, CARS_STEPS).round().astype(int):
            rows = rng.permutation(len(X))[: int(CARS_SHARE * len(X))]
            weights = abs(pls_path(X[np.ix_(rows, left)], y[rows], CARS_COMPONENTS)[0][-1])
            top = np.argsort(-weights)[:size]
            drawn = np.unique(rng.choice(top, X.shape[1], p=weights[top] / weights[top].sum()))
            left = left[drawn if len(drawn) >= k else top[:k]]
        sets.append(left)
    return best_set(sets, X, y, groups)


SELECTORS = {"CARS": cars, "SPA": spa, "Forward": forward, "Evenly spaced": equal_spacing}
