"""A few checks on whether to trust the answer. One that the data cannot decide says so."""

from typing import Literal, NamedTuple, TypeAlias

from svmbands.core.arrays import Tree
from svmbands.report.answer.number_text import counted_noun
from svmbands.report.answer.wording import wording_of
from svmbands.report.stored import StoredSet

STEADY = 0.5  # the least share of the repeated choices that must hold each band's region
_AT_CHANCE = "The model is not clearly better than guessing, so this tells nothing."

State: TypeAlias = Literal["passed", "failed", "undecided"]


class Check(NamedTuple):
    """The result of one check."""

    state: State
    verdict: str  # a few words
    detail: str  # the figures, and what to do unless it passed


def loss_state(interval: list[float], allowed: float, *, beats_guessing: bool) -> State:
    """Return the state of a check on a loss, from the loss's 95 % interval.

    It fails if the whole interval lies above `allowed`. It passes if none of the interval does, and
    the model beats guessing. Otherwise it is undecided.
    """
    low, high = interval
    if low > allowed:
        return "failed"
    return "passed" if high <= allowed and beats_guessing else "undecided"


def loss_check(summary: Tree) -> Check:
    """Return the check that the stored model loses little against the best on all bands."""
    shared, stored, words = summary["shared"], StoredSet.of(summary), wording_of(summary)
    against = stored.built or (stored.entry if stored.is_filters else shared["best_full"])
    (low, high), allowed = against["loss_interval"], words.small_loss(summary)
    verdict = words.loss_verdict(words.stated(stored.entry)[0], words.best_full(shared))
    best = words.kinds[shared["best_full"]["kind"]]
    detail = (
        f"The best model on all bands is {best}"
        f"{', though each fold chose its own' if summary['split']['folds'] else ''}. The loss "
        f"against it has a 95 % interval of {words.cost(low)} to {words.cost_with_unit(high)}"
    )
    if stored.built:
        detail += (
            f", for a built sensor against the recording. Of the sensor's errors, "
            f"{stored.built['costliest']} costs most"
        )
    remedy = f"To lose less, read a larger number of {stored.noun}s off the curve."
    if stored.keeps_every_band:
        remedy = "More bands would not help."
        if verdict and not stored.built:
            verdict = "No band dropped, but the models differ"
            detail += f". {_why_all_bands_differ(summary)}"
    state = loss_state([low, high], allowed, beats_guessing=stored.beats_guessing)
    if state == "failed":
        return Check(state, verdict, f"{detail}. {remedy}")
    if not stored.beats_guessing:
        return Check(state, "Loss undecided", f"{detail}. {_AT_CHANCE}")
    if state == "undecided":
        caveat = f"The test cannot tell whether it is under {words.cost_with_unit(allowed)}."
        return Check(state, f"{verdict or 'No loss seen'} (undecided)", f"{detail}. {caveat}")
    return Check(state, verdict or "No loss seen", f"{detail}.")


def _why_all_bands_differ(summary: Tree) -> str:
    shared = summary["shared"]
    cause = "The stored model keeps every band, so that comes from its kind or its preprocessing"
    by_fold = shared["stability"]["sets"] if shared["stability"]["source"] == "folds" else []
    has_smaller = any(len(each) < len(shared["kept"]) for each in by_fold)
    return f"{cause}, or from the folds that kept fewer" if has_smaller else cause


def precision_check(summary: Tree) -> Check:
    """Return the check that the stored model's test is large enough, and clear of guessing."""
    stored, words = StoredSet.of(summary), wording_of(summary)
    count, noun = words.spectra(summary, "test"), "spectra"
    if summary["shared"].get("judged_by") == "mean":
        count, noun = summary["shared"]["test_specimens"], "specimens"
    tested = f"{noun}, each held out once" if summary["split"]["folds"] else f"held-out {noun}"
    subject = f"On {count:,} {tested}, the {words.test_measure}"
    stated = words.stated(stored.entry)
    return sample_size_check(summary, subject, stated, beats_guessing=stored.beats_guessing)


def sample_size_check(
    summary: Tree, subject: str, stated: tuple[float, list[float]], *, beats_guessing: bool
) -> Check:
    """Return the check that a test figure, which `subject` names, can be relied on.

    `stated` is the figure with its 95 % interval. The check passes if the model beats guessing, the
    interval is narrow, and the split does not flatter the test.
    """
    words, (value, (low, high)) = wording_of(summary), stated
    detail = f"{subject} has a 95 % interval of {words.number(low)} to {words.amount(high)}."
    reach, is_narrow = words.precision(value, low, high)
    if not beats_guessing:
        verdict = "Not clearly better than guessing"
        return Check("failed", verdict, f"{detail} Do not rely on the bands.")
    if not is_narrow:
        return Check(
            "failed", f"Small test: {reach}", f"{detail} Add independent samples or cubes."
        )
    if summary["split"]["optimistic"]:
        fault = (
            "As split.by asks, spectra were split one by one, which makes the result look too good."
        )
        return Check("failed", "Test may hold repeats", f"{detail} {fault}")
    return Check("passed", f"Large test: {reach}", detail)


def stability_check(summary: Tree) -> Check:
    """Return the check that the same bands are chosen on other parts of the data."""
    shared = summary["shared"]
    choices = f"{shared['stability']['resamples']} {shared['stability']['source']}"
    choice = "choice of single bands" if StoredSet.of(summary).is_filters else "choice"
    if rare := seldom_chosen(shared):
        detail = (
            f"For {len(rare)} of the {counted_noun(len(shared['kept']), 'band')}, fewer than half "
            f"of {choices} chose the band, a substitute or a neighbour. Do not interpret "
            "those bands chemically."
        )
        return Check("failed", f"Unstable {choice}", detail)
    detail = f"At least half of {choices} chose each band, a substitute or a neighbour."
    if not StoredSet.of(summary).beats_guessing:
        return Check("undecided", "Stability undecided", f"{detail} {_AT_CHANCE}")
    return Check("passed", f"Stable {choice}", detail)


def seldom_chosen(shared: Tree) -> list[int]:
    """Return the kept bands whose region is in fewer than half of the repeated choices.

    Those are the choices of bands that were made on other folds, splits or resamples.
    """
    least = STEADY * shared["stability"]["resamples"]
    return [region["band"] for region in shared["regions"] if region["chosen"] < least]
