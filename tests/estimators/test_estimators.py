import doctest
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_iris, make_circles, make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from svmbands import (
    BandSelector,
    FilterDesigner,
    InputError,
    KernelSVM,
    MaxNormSVM,
    SparseSVM,
    sparse_svm_path,
)
from svmbands.estimators import linear

SOLVERS = ["smo", "interior-point"]
KERNELS = ["linear", "rbf", "poly"]
FAMILY = [SparseSVM, MaxNormSVM, KernelSVM]


@pytest.mark.parametrize(
    "estimator",
    [
        SparseSVM(),
        MaxNormSVM(),
        KernelSVM(),
        KernelSVM(kernel="rbf"),
        KernelSVM(solver="interior-point"),
        BandSelector(1),
        FilterDesigner(1),
    ],
    ids=repr,
)
def test_passes_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert [r["check_name"] for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("estimator", FAMILY)
def test_works_in_a_searched_pipeline_with_three_named_classes(estimator):
    X, y = load_iris(return_X_y=True)
    names = np.array(["a", "b", "c"])[y]
    pipeline = make_pipeline(StandardScaler(), estimator())
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__C": [0.1, 10]}).fit(X, names)
    assert search.best_score_ > 0.93
    assert search.best_estimator_[-1].coef_.shape == (3, 4)


@pytest.mark.parametrize(("kernel", "solver"), list(product(KERNELS, SOLVERS)))
def test_kernel_solvers_match_libsvm(kernel, solver):
    X, y = make_moons(150, noise=0.25, random_state=0)
    ours = KernelSVM(3.0, kernel, gamma=0.7, degree=3, solver=solver).fit(X, y)
    gamma = 0.7 if kernel == "rbf" else 1.0
    oracle = SVC(C=3.0, kernel=kernel, gamma=gamma, coef0=1.0, tol=1e-9).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), oracle.decision_function(X), atol=2e-3)
    assert ours.duality_gap_ < 1e-7
    assert ours.alpha_ @ (2 * y - 1) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize(
    ("model", "margin"),
    [
        (SparseSVM(np.inf), 4),
        (MaxNormSVM(np.inf), 7),
        (KernelSVM(np.inf), 5),
        (KernelSVM(np.inf, solver="interior-point"), 5),
    ],
    ids=repr,
)
def test_margin_of_two_points_is_their_distance_in_the_dual_norm(model, margin):
    model.fit([[0, 0], [3, 4], [30, 40]], [0, 1, 1])
    assert model.margin_ == pytest.approx(margin)
    assert model.point_kind_.tolist() == ["on-margin", "on-margin", "non-support"]


@pytest.mark.parametrize("model", [*(e() for e in FAMILY), KernelSVM(solver=SOLVERS[1])], ids=repr)
def test_point_kinds_agree_with_the_margins(model):
    X, y = make_moons(120, noise=0.3, random_state=1)
    margins = (2 * y - 1) * model.fit(X, y).decision_function(X)
    kinds = model.point_kind_
    assert margins[kinds == "non-support"].min() > 1 - 1e-6
    assert margins[kinds == "inside-margin"].max() < 1 + 1e-6
    np.testing.assert_allclose(margins[kinds == "on-margin"], 1, atol=1e-6)


@pytest.mark.parametrize("solver", SOLVERS)
def test_hard_margin_depends_on_the_kernel(solver):
    X, y = make_circles(80, noise=0.04, factor=0.4, random_state=0)
    for kernel in ("rbf", "poly"):
        model = KernelSVM(np.inf, kernel, degree=2, solver=solver).fit(X, y)
        assert ((2 * y - 1) * model.decision_function(X)).min() == pytest.approx(1, abs=1e-5)
        with pytest.raises(InputError, match="not separable"):
            model.fit(np.vstack([X, X[:1]]), np.append(y, 1 - y[0]))
    with pytest.raises(InputError, match="not separable"):
        KernelSVM(np.inf, solver=solver).fit(X, y)


def test_interior_point_refuses_a_kernel_matrix_beyond_memory():
    X = np.arange(2_000_000.0)[:, None]
    with pytest.raises(InputError, match=r"memory.*smo"):
        KernelSVM(solver="interior-point").fit(X, X[:, 0] % 2)


@pytest.mark.parametrize("estimator", FAMILY)
@pytest.mark.parametrize(
    ("C", "value", "y", "words"),
    [
        (1, np.nan, [0, 1], "NaN"),
        (1, np.inf, [0, 1], "infinity"),
        (1, 0.0, [1, 1], "two classes"),
        (0, 0.0, [0, 1], "C must"),
        (np.nan, 0.0, [0, 1], "C must"),
    ],
)
def test_bad_input_gets_a_clear_error(estimator, C, value, y, words):
    with pytest.raises(InputError, match=words):
        estimator(C).fit([[value], [1.0]], y)
    with pytest.raises(InputError, match=words):
        sparse_svm_path([[value], [1.0]], y, [C])


def test_docstring_example_runs():
    assert doctest.testmod(linear) == (0, 1)


def test_sparse_and_misshapen_data_are_input_errors():
    X, y = np.random.default_rng(0).normal(size=(40, 4)), np.arange(40) % 2
    with pytest.raises(InputError, match=r"[Ss]parse"):
        SparseSVM().fit(csr_array(X), y)
    with pytest.raises(InputError, match="3 features"):
        BandSelector(2, 0).fit(X, y).transform(X[:, :3])


def test_a_large_offset_changes_no_weight():
    y = np.arange(80) % 2
    X = (np.random.default_rng(0).normal(size=(80, 6)) + 2 * np.eye(6)[y]).round(3)
    near, far = (SparseSVM().fit(X + offset, y) for offset in (0, 1e9))
    np.testing.assert_allclose(far.coef_, near.coef_, atol=1e-4)
    np.testing.assert_allclose(far.decision_function(X + 1e9), near.decision_function(X), atol=1e-3)
