"""What the CSV tables hold, where a spreadsheet or a manufacturer will read it."""

from itertools import permutations

import pytest

from svmbands.core.sensor_errors import SensorRequirements
from svmbands.report.csv_text import csv_text
from svmbands.report.order import Order


@pytest.mark.parametrize("number", ["-3", "+0.5", "-3e-05", "-1.5E+3"])
def test_a_signed_number_stays_a_number(number):
    assert csv_text([[number]]).strip() == number


@pytest.mark.parametrize("formula", ["=1+1", "-1+A1", "-3e-05*A1", "@SUM(A1)"])
def test_a_formula_becomes_text(formula):
    assert csv_text([[formula]]).strip() == f"'{formula}"


def test_the_order_sheet_has_the_strictest_requirement_of_any_quantity():
    needs = [SensorRequirements(snr, 100 / snr, 1 / snr, 10 / snr) for snr in (10, 20, 50, 1000)]
    for in_order in permutations(needs):
        orders = [Order(None, [0.0], needs=each) for each in in_order]
        assert Order.of_several(orders, [1.0] * 4).needs == needs[-1]
