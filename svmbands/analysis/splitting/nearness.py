"""Repeats that show in the spectra alone. Each function gives a group for every sample."""

import numpy as np
import scipy

from svmbands.analysis.splitting.residuals import CHANCE, ROUNDING, Residuals, components, means_by
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.seeds import uniform_hash

_FEWEST_CLUSTERS = 5  # with fewer, repeats cannot be told from a class of several kinds
_MOST_CLUSTERED = 1500  # samples; the cost is quadratic
_CLUSTER_COMPONENTS = 6, 16  # in fewer, any curved spread falls into clusters
_CLEARER = 0.08  # of the way from the silhouette of noise to a perfect one
_PROBES = 400  # samples that decide whether any are near, so that a clean table costs little
_RANKS = (4, 8, 20, 50)  # of the neighbour that shows the density; it must lie beyond the repeats
_FAR_NEARER = 0.4  # of the distance to that neighbour
_EXCESS = 10  # times as many near neighbours as chance gives; no real spread is quite even
_STRAYS = 0.5  # neighbours that chance may bring into a group; with one, groups would chain


def clusters(samples: Residuals) -> Ints:
    """If most samples fall into clusters, far more clearly than noise does."""
    count = len(samples.label)
    best: Ints = np.arange(count)
    most = _CLEARER
    fewest = min(_CLUSTER_COMPONENTS[0], count // 3)
    for view in samples.views if 2 * _FEWEST_CLUSTERS <= count <= _MOST_CLUSTERED else ():
        if fewest <= view.shape[1] <= _CLUSTER_COMPONENTS[1]:
            silhouette, found = _best_cut(view)
            if silhouette > most:
                noise = _best_cut(np.random.default_rng(0).standard_normal(view.shape))[0]
                gain = (silhouette - noise) / (1 - noise) - 1 / np.sqrt(count)
                if gain > most + ROUNDING:
                    best, most = found, gain
    return np.asarray(best * (samples.label.max() + 1) + samples.label)


def near_neighbours(samples: Residuals) -> Ints:
    """Those of a class that lie far nearer to each other than chance would put them."""
    label, everything = samples.label, np.arange(len(samples.label))
    probes = np.argsort(uniform_hash(everything, 0))[:_PROBES]
    ranks = [rank for rank in _RANKS if 2 * rank < len(label)]
    best, most = None, 0
    for view in samples.views if ranks else ():
        distances, neighbours = _nearest(view, probes, 3 * ranks[-1])
        is_alike = label[neighbours] == label[probes, None]
        for rank in ranks:
            if (count := (_is_near(distances, rank) & is_alike[:, :rank]).sum()) > most:
                best, most = (view, rank), count
    if best is None:
        return everything
    distances, neighbours = _nearest(best[0], everything, 3 * best[1])
    rows, places = np.nonzero(_is_near(distances, best[1]))
    others = neighbours[rows, places]
    is_mutual = np.isin(rows * len(label) + others, others * len(label) + rows)
    links = is_mutual & (label[rows] == label[others])
    return components(rows[links], others[links], len(label))


def _best_cut(view: Floats) -> tuple[float, Ints]:
    """Of Ward's tree, by the mean silhouette."""
    condensed = scipy.spatial.distance.pdist(view)
    tree = scipy.cluster.hierarchy.ward(condensed)
    distances, rows = scipy.spatial.distance.squareform(condensed), np.arange(len(view))
    heights = np.log(tree[:, 2] + ROUNDING)
    counts = np.arange(_FEWEST_CLUSTERS, len(view) - 1)
    jumps = heights[len(view) - counts] - heights[len(view) - counts - 1]
    tried = {*counts[np.argsort(-jumps)[:4]], *np.geomspace(counts[0], counts[-1], 12).astype(int)}
    cuts = []
    for count in sorted(tried):
        found = scipy.cluster.hierarchy.fcluster(tree, count, "maxclust") - 1
        sizes = np.bincount(found)[found]
        to_each = means_by(distances, found)[0]
        inside = to_each[found, rows] * sizes / (sizes - 1).clip(1)
        to_each[found, rows] = inside.max() + distances.max()
        outside = to_each.min(axis=0)
        widths = (outside - inside) / (np.maximum(inside, outside) + ROUNDING)
        cuts.append((float(np.mean(widths * (sizes > 1))), found))
    return max(cuts, key=lambda cut: round(cut[0], 6))


def _nearest(view: Floats, probes: Ints, count: int) -> tuple[Floats, Ints]:
    from sklearn.neighbors import NearestNeighbors  # slow to import

    search = NearestNeighbors(n_neighbors=min(len(view), count + 1), algorithm="brute").fit(view)
    distances, neighbours = search.kneighbors(view[probes])
    return distances[:, 1:] + ROUNDING, neighbours[:, 1:]


def _is_near(distances: Floats, rank: int) -> Bools:
    """For each sample's first `rank` neighbours. All are false unless chance is ruled out.

    Where samples spread evenly in d dimensions, chance puts rank · t^d of them within a share t of
    the distance to that neighbour. Farther neighbours show d.
    """
    far = min(3 * rank, distances.shape[1])
    growth = np.median(np.log(distances[:, far - 1] / distances[:, rank - 1]))
    shares = distances[:, :rank] / distances[:, rank - 1 : rank]
    by_chance = rank * shares ** (np.log(far / rank) / (growth + ROUNDING))
    by_chance[shares > _FAR_NEARER] = np.inf
    # Each value in turn is tried as the limit. Both ends of a link count it.
    limits = np.sort(by_chance[by_chance < _STRAYS])
    found, expected = np.arange(1, len(limits) + 1), len(distances) * limits
    is_pure = (found >= _EXCESS * expected) & (limits * (1 + found / len(distances)) <= _STRAYS)
    is_sure = scipy.special.gammainc(found / 2, expected / 2) < CHANCE
    return np.asarray(by_chance <= limits[is_pure & is_sure].max(initial=-1))
