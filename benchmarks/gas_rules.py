"""The rules of the gas detector, each with what to put in its place to switch it off."""

import numpy as np

from svmbands.gas.frames.own_frames import _gas_meter

DETECTION, FRAMES = "svmbands.gas.detection", "svmbands.gas.frames"
NEVER = 1e9


def always(value):
    return lambda *_: value


def first_argument(first, *_):
    return first


def every_cell(search, anchored):
    return search.sample.valid.copy()


def no_damping(distances, outputs):
    return np.zeros(outputs.shape[1])


def no_spill(layers, scores, spreads, found, *_):
    return np.zeros(found.sum(), dtype=bool)


def no_outliers(change):
    return np.zeros(len(change), dtype=bool)


def no_leak(identifier, smooth, *_):
    return np.zeros(len(smooth))


def no_clutter(residuals, scene, *_):
    return np.zeros_like(scene)


def one_sign(brightness, evidence, contrast):
    return -np.inf, 1 if evidence.sum() > 0 else -1


def trusting_meter(*arguments):
    return _gas_meter(*arguments[:-1], threshold=0)


RULES = {
    "zero-by-reference": (f"{DETECTION}.anchor.ClearSpectrum.of_reference", always(None)),
    "zero-by-training": (f"{DETECTION}.anchor.ClearSpectrum.with_ground_of", always(None)),
    "zero-same-ground": (f"{DETECTION}.anchor.ClearSpectrum.has_ground_of", always(False)),
    "zero-gain-drift": (f"{DETECTION}.anchor._GAIN_DRIFT", 0),
    "zero-drift": (f"{DETECTION}.anchor._ZERO_DRIFT", 1),
    "wide-plumes": (f"{DETECTION}.clear_cells._Search._first_guess", every_cell),
    "refitting": (f"{DETECTION}.clear_cells._ROUNDS", 1),
    "outlying-cells": (f"{DETECTION}.clear_cells.outlying", no_outliers),
    "unseen-intruders": (f"{DETECTION}.background_model._UNSEEN_SHARES", ()),
    "turning-spectra": (f"{DETECTION}.changes.SAME_COSINE", 1),
    "ground-changes": (f"{DETECTION}.changes.Changes.is_ground", always(False)),
    "each-frames-signature": (f"{DETECTION}.release_gas.SAME_COSINE", 2),
    "region-direction": (f"{DETECTION}.region_judge.RegionJudge._points_along_a_gas", always(True)),
    "region-edges": (f"{DETECTION}.region_judge.RegionJudge._share_unlike_the_ground", always(1)),
    "least-weight": (f"{DETECTION}.region_judge._LEAST_WEIGHT", 0),
    "gas-outweighs": (f"{DETECTION}.intruders.SAME_COSINE", 1),
    "damping": (f"{DETECTION}.matched._damping", no_damping),
    "loudest-pixel": (f"{DETECTION}.pooling._loudest_reading", always(NEVER)),
    "spill": (f"{DETECTION}.pooling._is_spill", no_spill),
    "thin-part": (f"{DETECTION}.naming.OBVIOUS", NEVER),
    "rival-gases": (f"{DETECTION}.naming._TIE", 0),
    "leak": (f"{DETECTION}.naming.GasIdentifier._leak", no_leak),
    "even-mixtures": (f"{DETECTION}.naming.GasIdentifier._even_mixture", always([])),
    "depth-error": (f"{DETECTION}.shapes.DEPTH_ERROR", 0),
    "mixture-odds": (f"{DETECTION}.shapes._ODDS_MIXED", 1.0),
    "clipped-spread": (f"{DETECTION}.clutter.CHANCE", 0),
    "pooled-ground": (f"{DETECTION}.clutter._GROUND_WEIGHT", 0),
    "widespread-clutter": (f"{DETECTION}.clutter.widespread_clutter", no_clutter),
    "heavy-tails": (f"{FRAMES}.alone._FREEDOM", NEVER),
    "stripes": (f"{FRAMES}.alone._FEWEST_ROWS", NEVER),
    "gas-meter": (f"{FRAMES}.own_frames._gas_meter", always(None)),
    "meter-trust": (f"{FRAMES}.own_frames._gas_meter", trusting_meter),
    "meter-horizon": (f"{FRAMES}.own_frames._sign_rule", one_sign),
    "own-frames-intruders": (f"{FRAMES}.own_frames._without_intruders", first_argument),
    "fixed-pattern": (f"{FRAMES}.registered._ROUNDS", 0),
    "shift-must-help": (f"{FRAMES}.registration._fits_better", always(True)),
    "plain-sky": (f"{FRAMES}.registration._PLAIN", 0),
}

# These act on the choice of bands, so the models are trained again without them.
RULES_OF_THE_SEARCH = {
    "spare-bands": ("svmbands.gas.selection.detection_score.SCENE_DIRECTIONS", NEVER),
}
