import numpy as np
import pytest

from svmbands import InputError, MaxNormSVM, SparseSVM, sparse_svm_path
from svmbands.solver.compiled import compiled, read_only
from svmbands.solver.linear import l1
from svmbands.solver.linear.interior_point import interior_point
from svmbands.solver.linear.program import Problem
from svmbands.solver.solution import assess
from tests.solver.programs import KINDS, awkward, highs_objective, objective


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("estimator", "order"), [(SparseSVM, 1), (MaxNormSVM, np.inf)])
def test_objective_matches_highs_without_falling_back(kind, estimator, order):
    for seed in range(12):
        X, d, C = awkward(kind, seed)
        model = estimator(C).fit(X, d)
        found = objective(X, d, C, model.coef_[0], model.intercept_[0], order)
        assert found == pytest.approx(highs_objective(X, d, C, order), rel=1e-7), seed
        assert model.solver_ == "svmbands"
        assert model.primal_objective_ == pytest.approx(found, rel=1e-7)
        assert model.dual_objective_ == pytest.approx(found, rel=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_working_sets_reach_the_same_optimum(kind):
    X, d, C = awkward(kind, 1, max_pixels=6000)
    model = SparseSVM(C).fit(X, d)
    assert model.solver_ == "svmbands"
    assert model.primal_objective_ == pytest.approx(highs_objective(X, d, C), rel=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_path_matches_highs_in_the_order_given(kind):
    X, d, _ = awkward(kind, 2)
    Cs = [1.0, 1e-4, 1e4, 0.03, 1.0, 30.0]
    for C, w, b in zip(Cs, *sparse_svm_path(X, d, Cs), strict=True):
        assert objective(X, d, C, w, b) == pytest.approx(highs_objective(X, d, C), rel=1e-7)


@pytest.mark.parametrize("kind", ["standardized", "duplicate bands", "constant bands", "wide"])
def test_solution_is_a_vertex_with_exact_zeros(kind):
    for seed in range(6):
        X, d, _ = awkward(kind, seed)
        w = SparseSVM(10.0).fit(X, d).coef_[0]
        used = X[:, w != 0] - X[:, w != 0].mean(axis=0)
        assert np.linalg.matrix_rank(used) == used.shape[1] < X.shape[1]


def test_weights_multiply_the_price_of_slack():
    X, d, _ = awkward("plain", 0)
    weights = np.random.default_rng(0).integers(0, 4, len(d))
    model = SparseSVM(0.3, class_weight={1: 5}).fit(X, d, sample_weight=weights)
    prices = 0.3 * weights * np.where(d > 0, 5, 1)
    assert model.primal_objective_ == pytest.approx(highs_objective(X, d, prices), rel=1e-7)


def test_interior_point_alone_nears_the_optimum():
    X, d, _ = awkward("plain", 3)
    m, n = X.shape
    problem = Problem(read_only(X), d, np.ones(m), np.zeros(n), np.ones(n), np.ones(m))
    z = interior_point(problem.program(np.arange(m), np.arange(n)), tol=1e-5).z
    assert objective(X, d, 1, z[:-1], z[-1]) == pytest.approx(highs_objective(X, d, 1), rel=1e-3)


@pytest.mark.parametrize(("estimator", "order"), [(SparseSVM, 1), (MaxNormSVM, np.inf)])
def test_hard_margin_matches_highs_or_refuses(estimator, order):
    X, d, _ = awkward("separable", 0)
    model = estimator(np.inf).fit(X, d)
    assert 2 / model.margin_ == pytest.approx(highs_objective(X, d, np.inf, order), rel=1e-7)
    assert (d * model.decision_function(X)).min() == pytest.approx(1)
    with pytest.raises(InputError, match="not separable"):
        estimator(np.inf).fit(*awkward("contradictory", 1)[:2])


def test_a_failed_descent_falls_back_to_highs_and_says_so(monkeypatch):
    X, d, _ = awkward("plain", 0)
    monkeypatch.setattr(l1, "descend", lambda *args, **kwargs: None)
    model = SparseSVM().fit(X, d)
    assert model.solver_ == "highs"
    assert model.primal_objective_ == pytest.approx(highs_objective(X, d, 1.0), rel=1e-7)


def test_certificate_rejects_wrong_weights_and_wrong_multipliers():
    X, d, _ = awkward("plain", 0)
    C = np.ones(len(d))
    good = l1.solve_l1(X, d, C)

    def certified(w, alpha):
        return assess(X, d, C, w, good.b, alpha, solver="", iterations=0).is_certified

    assert certified(good.w, good.alpha)
    assert not certified(1.001 * good.w, good.alpha)
    assert not certified(good.w, np.roll(good.alpha, 1))


def test_loops_still_compile_where_no_cache_can_be_written():
    names = {}
    exec("def double(x): return 2 * x", names)  # Numba finds no cache folder for such a function
    assert compiled(names["double"])(21) == 42


@pytest.mark.parametrize("seed", range(8))
def test_many_pixels_reach_highs_optimum_through_subsamples_and_newtons_steps(seed):
    rng = np.random.default_rng(seed)
    m, n = 4000, int(rng.integers(1, 9))
    d = np.where(rng.random(m) < rng.uniform(0.05, 0.5), 1.0, -1.0)
    X = rng.standard_t(3, (m, n)) + rng.uniform(0.3, 4) * d[:, None] * rng.random(n)
    X = (X.round() if seed % 2 else X) * 10.0 ** rng.uniform(-2, 2, n)
    model = SparseSVM(C := 10.0 ** rng.uniform(-2, 1)).fit(X, d.astype(int))
    assert model.solver_ == "svmbands"
    assert model.primal_objective_ == pytest.approx(highs_objective(X, d, C), rel=1e-7)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_plain_arrays_are_still_checked(value):
    X = np.arange(8.0).reshape(4, 2)
    X[2, 1] = value
    with pytest.raises(InputError, match=r"NaN|infinity"):
        SparseSVM().fit(X, np.array([0, 0, 1, 1]))
