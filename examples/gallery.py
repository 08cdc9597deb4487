"""Draw the SVM family on two-dimensional toy data. Usage: python gallery.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import make_moons

from svmbands import KernelSVM, MaxNormSVM, SparseSVM, sparse_svm_path

COLOURS = np.array(["#0072b2", "#e69f00"])


def clouds(distance):
    y = np.arange(60) % 2
    noise = np.random.default_rng(3).standard_normal((60, 2)) * [0.6, 0.9]
    return noise + np.outer(y - 0.5, [distance, 0.55 * distance]), y


def boundaries(X, y, models):
    """A panel for each model: its boundary, its margin, and its support vectors."""
    figure = Figure(figsize=(max(4, 2.9 * len(models)), 3.5), layout="constrained")
    limits = zip(X.min(axis=0) - 0.5, X.max(axis=0) + 0.5, strict=True)
    grid = np.meshgrid(*(np.linspace(low, high, 200) for low, high in limits))
    panels = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
    for axes, (title, model) in zip(panels, models.items(), strict=True):
        scores = model.fit(X, y).decision_function(np.reshape(grid, (2, -1)).T).reshape(200, 200)
        axes.contour(
            *grid, scores, [-1, 0, 1], colors="k", linestyles=[":", "-", ":"], linewidths=1
        )
        axes.scatter(*X.T, c=COLOURS[y], s=14)
        on, inside = (X[model.point_kind_ == kind] for kind in ("on-margin", "inside-margin"))
        axes.plot(*on.T, "ko", mfc="none", ms=8, mew=0.9, label="on the margin")
        axes.plot(*inside.T, "kx", ms=4, mew=0.7, label="inside it")
        detail = f"margin {model.margin_:.2f}"
        if hasattr(model, "coef_"):
            detail += ", w = ({:.2f}, {:.2f})".format(*model.coef_[0])
        axes.set_title(f"{title}\n{detail}", size=9)
        axes.set_xlabel("band 1")
    panels[0].set_ylabel("band 2")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def path():
    y = np.arange(300) % 2
    X = np.random.default_rng(0).standard_normal((300, 12))
    X[:, :3] += np.outer(y - 0.5, [2.0, -1.4, 0.9])
    Cs = np.logspace(-2.7, 1, 150)
    coefs, _ = sparse_svm_path(X, y, Cs)
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(Cs, coefs[:, 3:], c="#bbbbbb", lw=0.8, label=["noise bands"] + [None] * 8)
    for band, colour in enumerate(["#0072b2", "#e69f00", "#009e73"]):
        axes.plot(Cs, coefs[:, band], c=colour, label=f"band {band + 1}")
    axes.set(xscale="log", xlabel="C", ylabel="weight")
    figure.legend(loc="outside right center")
    return figure


apart, overlapping, moons = clouds(3.6), clouds(1.7), make_moons(90, noise=0.18, random_state=0)
norms = {"L1": SparseSVM(0.025), "L2": KernelSVM(0.025), "L∞": MaxNormSVM(0.025)}
kernels = {"RBF, gamma 1": KernelSVM(10, "rbf", 1.0), "Cubic": KernelSVM(10, "poly", degree=3)}
figures = {
    "hard_margin": boundaries(*apart, {"C = inf": KernelSVM(np.inf)}),
    "soft_margin": boundaries(*overlapping, {f"C = {C}": KernelSVM(C) for C in (0.03, 0.3, 30)}),
    "norms": boundaries(*apart, norms),
    "kernels": boundaries(*moons, kernels),
    "path": path(),
}
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, figure in figures.items():
    figure.savefig(folder / f"{name}.png", dpi=100)
