"""The keys of model.h5 that hold a head of one quantity, or of several."""

from svmbands.core.arrays import Tree
from svmbands.preprocess.chain import Preprocessing
from svmbands.selection.prediction_intervals import PredictionIntervals
from svmbands.sensor.heads.base import Head
from svmbands.sensor.heads.keys import range_keys
from svmbands.sensor.heads.quantity.batch_test import BatchShiftTest
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.sensor.heads.quantity.several import QuantitiesHead, joined_heads
from svmbands.sensor.heads.surfaces.keys import steps_in, surface_keys, surface_parts_in
from svmbands.solver.regressor import CurvedTerm, Regressor

# The keys of the file, with the fields of `BatchShiftTest` that they hold.
_BATCH_TEST_KEYS = {
    "centre": "centre",
    "parabola": "parabola",
    "doubt": "parabola_covariance",
    "scatter": "scatter",
    "n_samples": "n_samples",
    "feature_covariance": "feature_covariance",
}


def quantity_keys(head: QuantityHead) -> Tree:
    """Return the keys that hold the head of one quantity."""
    curved = head.regressor.curved
    quantity = {
        "heading": head.heading,
        "weights": head.regressor.weights,
        "intercept": head.regressor.intercept,
        "curved": curved
        and {
            "centre": curved.centre,
            "vectors": curved.vectors,
            "whiteners": curved.whiteners,
            "coefficients": curved.coefficients,
        },
        "half_width": head.intervals.mean_half_width,
        "intervals": {"knots": head.intervals.knots, "half_widths": head.intervals.half_widths},
        "range": head.value_range,
        "spread": head.spread,
        "trend": head.trend,
        "offsets": head.offsets,
        "home": head.batch_test
        and {key: getattr(head.batch_test, name) for key, name in _BATCH_TEST_KEYS.items()},
    }
    shared = surface_keys(head.preprocessing, head.novelty, head.backdrop, head.objects)
    return shared | {"quantity": quantity}


def quantity_head_in(tree: Tree) -> QuantityHead:
    """Return the head that `quantity_keys` stored."""
    quantity, curved = tree["quantity"], tree["quantity"]["curved"]
    term = curved and CurvedTerm(
        curved["centre"], curved["vectors"], curved["whiteners"], curved["coefficients"]
    )
    return QuantityHead(
        heading=quantity["heading"],
        preprocessing=Preprocessing(steps_in(tree)),
        regressor=Regressor(quantity["weights"], quantity["intercept"], term),
        intervals=PredictionIntervals(
            quantity["intervals"]["knots"],
            quantity["intervals"]["half_widths"],
            quantity["half_width"],
        ),
        value_range=quantity["range"],
        spread=quantity["spread"],
        trend=quantity["trend"],
        offsets=quantity["offsets"],
        batch_test=quantity["home"]
        and BatchShiftTest(*(quantity["home"][key] for key in _BATCH_TEST_KEYS)),
        **surface_parts_in(tree),
    )


def quantities_keys(head: QuantitiesHead) -> Tree:
    """Return a list with the keys of each quantity, as a model of it alone would have them."""
    return {
        "quantities": [quantity_keys(each) | range_keys(each.training_range) for each in head.heads]
    }


def quantities_head_in(tree: Tree) -> Head:
    """Return the head that `quantities_keys` stored."""
    return joined_heads(list(map(quantity_head_in, tree["quantities"])))
