"""The two band selectors that chemometrics uses most, made to give exactly K bands."""

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import StratifiedGroupKFold

MOST_STARTS = 400  # neighbouring bands start much the same chain
CARS_RUNS, CARS_STEPS, CARS_SHARE, CARS_COMPONENTS = 5, 30, 0.8, 10


def spa(X, y, groups, seed, counts):
    """Successive projections: from each first band, add the band most unlike those so far."""
    starts = np.unique(np.linspace(0, X.shape[1] - 1, MOST_STARTS).round().astype(int))
    gram = (X - X.mean(axis=0)).T @ (X - X.mean(axis=0))
    chains = [_chain(gram, start, max(counts)) for start in starts]
    return [_best([chain[:count] for chain in chains], X, y, groups) for count in counts]


def _chain(gram, start, count):
    chain, left, directions = [start], gram.diagonal().copy(), np.zeros((0, len(gram)))
    while len(chain) < count:
        last = chain[-1]
        new = (gram[last] - directions[:, last] @ directions) / np.sqrt(max(left[last], 1e-300))
        directions, left = np.vstack([directions, new]), left - new**2
        left[chain] = -np.inf
        chain.append(int(left.argmax()))
    return chain


def cars(X, y, groups, seed, counts):
    """Competitive adaptive reweighted sampling, with a decline that ends at K bands."""
    rng, targets = np.random.default_rng(seed), (y[:, None] == np.unique(y)).astype(float)
    return [
        _best([_cars_run(X, targets, count, rng) for _ in range(CARS_RUNS)], X, y, groups)
        for count in counts
    ]


def _cars_run(X, targets, count, rng):
    left = np.arange(X.shape[1])
    for size in np.geomspace(X.shape[1], count, CARS_STEPS).round().astype(int):
        rows = rng.permutation(len(X))[: int(CARS_SHARE * len(X))]
        model = PLSRegression(min(CARS_COMPONENTS, len(left), len(rows) - 1), scale=False, tol=1e-4)
        weights = np.linalg.norm(model.fit(X[np.ix_(rows, left)], targets[rows]).coef_, axis=0)
        order = np.argsort(-weights)[:size]
        shares = weights[order] / weights[order].sum()
        drawn = np.unique(rng.choice(order, X.shape[1], p=shares))
        left = left[drawn if len(drawn) >= count else order[:count]]
    return left


def _best(sets, X, y, groups):
    """The set with the least cross-validated error of LDA; its log loss settles ties."""
    X, y = (X - X.mean(axis=0)) / X.std(axis=0), np.unique(y, return_inverse=True)[1]
    groups = np.arange(len(y)) if groups is None else groups
    folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=0).split(X, y, groups))
    return min(sets, key=lambda bands: tuple(sum(_errors(X[:, bands], y, *f) for f in folds)))


def _errors(X, y, train, test):
    classes, class_index = np.unique(y[train], return_inverse=True)
    means = np.array([X[train][class_index == label].mean(axis=0) for label in range(len(classes))])
    within = X[train] - means[class_index]
    weights = np.linalg.solve(within.T @ within / len(train) + 1e-12 * np.eye(X.shape[1]), means.T)
    scores = X[test] @ weights - 0.5 * (means * weights.T).sum(axis=1)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    beliefs = (odds * (classes == y[test, None])).sum(axis=1) / odds.sum(axis=1)
    wrong = classes[scores.argmax(axis=1)] != y[test]
    return np.array([wrong.sum(), -np.log(beliefs + 0.01).sum()])
