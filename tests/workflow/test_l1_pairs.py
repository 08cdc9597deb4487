"""A pair keeps the bands to which its L1 SVM on all bands gives a weight."""

import csv

import numpy as np
import pytest
from scipy.optimize import linprog

from svmbands.report.answer.console import closing_lines
from tests.workflow.helpers import (
    HOLD_OUT,
    pixels_of,
    run_rules,
    save_scene,
    summary_of,
    warning_codes,
)


def highs_weights(X, d, C):
    """The textbook program, with the classes weighted to balance."""
    n, bands = X.shape
    balance = n / 2 / np.where(d > 0, (d > 0).sum(), (d < 0).sum())
    margins = d[:, None] * np.hstack([X, -X, np.ones((n, 1))])
    bounds = [(0, None)] * 2 * bands + [(None, None)] + [(0, None)] * n
    costs = np.r_[np.ones(2 * bands), 0, C * balance]
    x = linprog(costs, -np.hstack([margins, np.eye(n)]), -np.ones(n), bounds=bounds).x
    return x[:bands] - x[bands : 2 * bands]


@pytest.mark.parametrize(("C", "split"), [("auto", {}), (0.3, HOLD_OUT)])
def test_the_kept_bands_are_the_weights_that_highs_does_not_put_to_zero(tmp_path, C, split):
    output = run_rules(
        tmp_path, scene=save_scene(tmp_path)[0], svm={"C": C}, bands={"shared": 2}, split=split
    )
    summary, pixels = summary_of(output), pixels_of(output)
    X = (pixels["spectra"] - summary["standardize"]["centre"]) / summary["standardize"]["spread"]
    with (output / "tables/paper.csv").open() as file:
        rows = list(csv.DictReader(file))
    for pair, row in zip(summary["pairs"], rows, strict=True):
        in_pair = ~pixels["is_test"] & np.isin(pixels["label"], pair["classes"])
        d = np.where(pixels["label"][in_pair] == pair["classes"][0], 1, -1)
        expected = highs_weights(X[in_pair], d, pair["l1"]["C"])
        assert pair["l1"]["weights"] == pytest.approx(expected, abs=1e-5)
        assert pair["kept"] == (np.flatnonzero(np.abs(expected) > 1e-7) + 1).tolist()
        assert row["kept"] == "; ".join(map(str, pair["kept"]))
        assert float(row["reduced"]) == pytest.approx(pair["accuracy"]["reduced"], abs=1e-4)
        if C == "auto":
            assert set(pair["kept"]) <= {2 * int(name) for name in pair["classes"]}
            assert pair["accuracy"]["reduced"] >= pair["accuracy"]["full"] - 0.01
        else:
            assert pair["l1"]["C"] == C


def test_a_number_of_bands_still_searches(tmp_path):
    output = run_rules(
        tmp_path, scene=save_scene(tmp_path)[0], bands={"keep": 4, "shared": 2}, split=HOLD_OUT
    )
    assert [len(pair["kept"]) for pair in summary_of(output)["pairs"]] == [4, 4, 4]
    assert "bands come from a search" in (output / "report.html").read_text()


def test_a_C_too_small_for_any_band_is_told(tmp_path):
    output = run_rules(
        tmp_path, scene=save_scene(tmp_path, 2)[0], svm={"C": 1e-9}, bands={"shared": "none"}
    )
    assert "empty-model" in warning_codes(output)
    assert closing_lines(output).startswith("The L1 SVM gives no band a weight for")
