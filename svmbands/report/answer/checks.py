"""A few checks on whether to trust the answer. One that the data cannot decide says so."""

from typing import Literal, NamedTuple

from svmbands.core.arrays import Tree
from svmbands.report.answer.wording import wording_of
from svmbands.report.stored import Stored

STEADY = 0.5  # of the other choices must hold each band's region
_AT_CHANCE = "The model is not clearly better than guessing, so this tells nothing."


class Check(NamedTuple):
    """The result of one check."""

    state: Literal["passed", "failed", "undecided"]
    verdict: str  # a few words
    detail: str  # the figures, and what to do unless it passed


def loss_check(summary: Tree) -> Check:
    """Return whether the loss against all bands is small, by its whole 95 % interval."""
    shared, stored, words = summary["shared"], Stored.of(summary), wording_of(summary)
    against = stored.built or (stored.entry if stored.is_filters else shared["best_full"])
    (low, high), allowed = against["loss_interval"], words.small_loss(summary)
    verdict = words.loss_verdict(words.stated(stored.entry)[0], words.best_full(shared))
    detail = (
        f"The best model on all bands is {words.kinds[shared['best_full']['kind']]}. The loss "
        f"against it has a 95 % interval of {words.cost(low)} to {words.cost_with_unit(high)}"
    )
    if stored.built:
        detail += (
            f", for a built sensor against the recording. Of the sensor's errors, "
            f"{stored.built['costliest']} costs most"
        )
    if low > allowed:
        remedy = f"To lose less, read a larger number of {stored.noun}s off the curve."
        return Check("failed", verdict, f"{detail}. {remedy}")
    if not stored.beats_guessing:
        return Check("undecided", "Loss undecided", f"{detail}. {_AT_CHANCE}")
    if high > allowed:
        doubt = f"The test cannot tell whether it is under {words.cost_with_unit(allowed)}."
        verdict = f"{verdict or 'No loss seen'} (undecided)"
        return Check("undecided", verdict, f"{detail}. {doubt}")
    return Check("passed", verdict or "No loss seen", f"{detail}.")


def precision_check(summary: Tree) -> Check:
    """Return whether the test is large enough, and clear of guessing."""
    stored, words = Stored.of(summary), wording_of(summary)
    value, (low, high) = words.stated(stored.entry)
    count, noun = words.spectra(summary, "test"), "spectra"
    if summary["shared"].get("judged_by") == "mean":
        count, noun = summary["shared"]["test_specimens"], "specimens"
    tested = f"{noun}, each held out once" if summary["split"]["folds"] else f"held-out {noun}"
    detail = (
        f"On {count:,} {tested}, the {words.test_measure} has a 95 % interval of "
        f"{words.number(low)} to {words.amount(high)}."
    )
    reach, is_narrow = words.precision(value, low, high)
    if not stored.beats_guessing:
        verdict = "Not clearly better than guessing"
        return Check("failed", verdict, f"{detail} Do not rely on the bands.")
    if not is_narrow:
        return Check(
            "failed", f"Small test: {reach}", f"{detail} Add independent samples or cubes."
        )
    if summary["split"]["optimistic"]:
        fault = "As split.by asks, spectra were split one by one, which flatters."
        return Check("failed", "Test may hold repeats", f"{detail} {fault}")
    return Check("passed", f"Large test: {reach}", detail)


def is_stable(summary: Tree) -> bool:
    """Return whether at least half of the other choices hold the region of every kept band."""
    return not _rare_regions(summary["shared"])


def stability_check(summary: Tree) -> Check:
    """Return whether the same bands are chosen on other parts of the data."""
    shared = summary["shared"]
    choices = f"{shared['stability']['resamples']} {shared['stability']['source']}"
    if rare := _rare_regions(shared):
        detail = (
            f"Fewer than half of {choices} chose the region of {len(rare)} of the "
            f"{len(shared['kept'])} bands. Other sets do about as well, so read no chemistry into "
            "those bands."
        )
        return Check("failed", "Unstable choice", detail)
    detail = f"At least half of {choices} chose each band, or one that serves as well."
    if not Stored.of(summary).beats_guessing:
        return Check("undecided", "Stability undecided", f"{detail} {_AT_CHANCE}")
    return Check("passed", "Stable choice", detail)


def _rare_regions(shared: Tree) -> list[Tree]:
    least = STEADY * shared["stability"]["resamples"]
    return [region for region in shared["regions"] if region["chosen"] < least]
