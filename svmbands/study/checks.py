"""Whether the rest of a config suits its input."""

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import Settings, SplitSettings
from svmbands.config.steps import window_of
from svmbands.sources.base import Input
from svmbands.sources.gases.input import CLEAR

_FOR_GASES = "this is for gases, under library, releases or simulate. Remove it."
# The keys that only some inputs take, each with the message that any other input gives.
_REFUSALS = {
    "recipe": "it says how plumes are found in 'releases' or 'simulate'. Remove the key.",
    "split.test": "this input makes its own test pixels. Remove the key.",
    "split.repeats": "'library' fixes the split, so it cannot be drawn again.",
    "split.folds": "a gas is tested on held-out cubes or blocks, and not in folds. Remove the key.",
    "calibration": (
        "it applies to 'specimens' and 'scene'. A gas needs radiance, and a table has no "
        "references. Remove the key."
    ),
    "preprocess": (
        "it applies to surfaces and tables, and not to a plume's residuals. Remove it; "
        "'standardize: pixel' does what snv does."
    ),
    "sensor.unknown_rate": "it is for classes of surface. Remove the key.",
    "detection": _FOR_GASES,
    "interferents": _FOR_GASES,
}
_SPLIT_NEEDS = {
    "group": "a table with a 'group' column",
    "cube": "several cubes",
    "region": "a labelled scene",
    "block": "images",
    "pixel": "another input than 'library'",
}


def check_suits_input(settings: Settings, given: Input, mistakes: Mistakes) -> None:
    """Add a mistake for each key that this input, or a run of pairs alone, has no use for."""
    is_set = {
        "recipe": settings.recipe != "robust",
        "split.test": bool(settings.split.test),
        "split.repeats": settings.split.repeats > 1,
        "split.folds": isinstance(settings.split.folds, int),
        "calibration": bool(settings.calibration),
        "preprocess": bool(settings.preprocess),
        "sensor.unknown_rate": "unknown_rate" in settings.sensor.model_fields_set,
        "detection": "detection" in settings.model_fields_set,
        "interferents": "interferents" in settings.model_fields_set,
    }
    for key, refusal in _REFUSALS.items():
        if is_set[key] and key not in given.takes:
            mistakes.add(key, refusal)
    _check_split(settings.split, given, mistakes)
    if given.task.is_unlabelled:
        _check_unlabelled(settings, mistakes)
    elif settings.bands.shared == "none" or (
        settings.recipe == "plain" and "recipe" in given.takes
    ):
        _check_pairs_alone(settings, given, mistakes)
    window = max(map(window_of, settings.preprocess), default=0)
    if given.bands and window > given.bands.count:
        message = f"a window of {window} is wider than the {given.bands.count} bands. Narrow it."
        mistakes.add("preprocess", message)


def with_folds_settled(settings: Settings, given: Input) -> Settings:
    """Return the settings with `split.folds: none` for gases, and where they state a hold-out."""
    if "split.folds" in given.takes and not settings.split.hold_out_keys:
        return settings
    return settings.model_copy(
        update={"split": settings.split.model_copy(update={"folds": "none"})}
    )


def _check_unlabelled(settings: Settings, mistakes: Mistakes) -> None:
    """Add a mistake for each key that a study without labels has no use for."""
    is_set = {
        "preprocess": settings.preprocess,
        "standardize": settings.standardize,
        "sensor": settings.sensor.model_fields_set,
        "svm.C": settings.svm.C,
        "split.repeats": settings.split.repeats > 1,
        "bands.shared": settings.bands.shared == "none",
    }
    for key in filter(is_set.get, is_set):
        mistakes.add(
            key,
            "without labels, the spectra are rebuilt as they were recorded, with no repeated "
            "splits and no stored model. Remove the key.",
        )


def _check_pairs_alone(settings: Settings, given: Input, mistakes: Mistakes) -> None:
    """Add a mistake for each key that does not suit a run which trains only the pairs."""
    is_plain = settings.recipe == "plain"
    cause = "'recipe: plain'" if is_plain else "'bands.shared: none'"
    if given.task.is_quantity:
        message = "'none' leaves only pairs of classes, and a quantity has none. Use 'auto'."
        mistakes.add("bands.shared", message)
    elif settings.pairs == []:
        mistakes.add("pairs", f"{cause} trains only the pairs, so 'none' leaves nothing to do.")
    of_the_stored_model = {
        "bands.shared": settings.bands.shared_count,
        "filters": settings.filters,
        "sensor": settings.sensor.model_fields_set,
        "split.repeats": settings.split.repeats > 1,
        # The robust recipe also outlines a plume by `detection`, and a lone gas's pair has to
        # tell it from the interferents.
        "detection": is_plain and settings.detection.model_fields_set,
        "interferents": "interferents" in given.takes
        and CLEAR not in given.classes
        and settings.interferents,
    }
    for key, is_set in of_the_stored_model.items():
        if is_set:
            mistakes.add(
                key,
                f"it concerns the model for all classes, but {cause} trains only the pairs. "
                "Remove one of the two.",
            )


def _check_split(split: SplitSettings, given: Input, mistakes: Mistakes) -> None:
    """Add a mistake for each key of `split` that conflicts with the input or with another key."""
    allowed = list(dict.fromkeys(["auto", *given.splits]))
    if split.by not in allowed:
        fault = given.split_fault or f"needs {_SPLIT_NEEDS[split.by]}"
        mistakes.add("split.by", f"'{split.by}' {fault}. Use one of: {', '.join(allowed)}.")
    if isinstance(split.folds, int) and split.hold_out_keys and "split.folds" in given.takes:
        others = " and ".join(split.hold_out_keys)
        message = f"folds test every sample, but {others} asks for a hold-out. Remove one of them."
        mistakes.add("split.folds", message)
    if not split.test or "split.test" not in given.takes:
        return
    if split.by in ("block", "region"):
        mistakes.add(
            "split.by", f"split.test holds out whole cubes, not {split.by}s. Remove one key."
        )
    if split.repeats > 1:
        mistakes.add("split.repeats", "split.test fixes the split, so it cannot be drawn again.")
