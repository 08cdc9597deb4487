"""A few checks on whether to trust the answer."""

from typing import NamedTuple

from svmbands.core.arrays import Tree
from svmbands.report.answer.words import percent
from svmbands.report.stored import KIND_TITLES, Stored

_SMALL_LOSS = 0.01  # or the tolerance, if that is larger
_NARROW = 0.05  # to either side of the accuracy
STEADY = 0.5  # of the resamples must choose each band's region


class Check(NamedTuple):
    passed: bool
    verdict: str  # a few words
    detail: str  # the figures, and what to do if it failed


def loss_check(summary: Tree) -> Check:
    best, stored = summary["shared"]["best_full"], Stored.of(summary)
    loss = (float(percent(best["accuracy"])) - float(percent(stored.accuracy))) / 100  # as shown
    passed = loss <= max(_SMALL_LOSS, summary["config"]["bands"]["tolerance"]) + 1e-9
    detail = f"The best model on all bands is {KIND_TITLES[best['kind']]}."
    if stored.built:
        detail += (
            f" That is as recorded. Of the sensor's errors, {stored.built['costliest']} costs most."
        )
    elif stored.own is None:
        low, high = (f"{100 * end:z.1f}" for end in best["loss_interval"])
        detail += f" The loss against it has a 95 % interval of {low} to {high} points."
    if not passed:
        detail += f" To lose less, read a larger number of {stored.noun}s off the curve."
    points = f"{100 * loss:.{1 if loss >= 0.0005 else 2}f}"
    return Check(passed, f"{points} points lost" if loss > 0 else "No loss seen", detail)


def precision_check(summary: Tree) -> Check:
    stored = Stored.of(summary)
    low, high = stored.interval
    reach = max(stored.accuracy - low, high - stored.accuracy)
    count, noun = sum(own["test"] for own in summary["classes"].values()), "spectra"
    if summary["shared"].get("judged_by") == "mean":
        count, noun = summary["shared"]["test_specimens"], "specimens"
    detail = (
        f"On {count:,} held-out {noun}, the accuracy has a 95 % interval of {percent(low)} to "
        f"{percent(high)} %."
    )
    if chance_level(summary):
        return Check(
            False, "Not clearly better than guessing", f"{detail} Do not rely on the bands."
        )
    if reach > _NARROW:
        remedy = "Add samples or cubes, or set split.repeats to see how much one split matters."
        return Check(False, f"Small test: ±{100 * reach:.0f} points", f"{detail} {remedy}")
    if summary["split"]["optimistic"]:
        fault = "As split.by asks, spectra were split one by one, which flatters."
        return Check(False, "Test may hold repeats", f"{detail} {fault}")
    return Check(True, f"Large test: ±{100 * reach:.1f} points", detail)


def chance_level(summary: Tree) -> bool:
    shared, stored = summary["shared"], Stored.of(summary)
    entry = stored.built or stored.own
    low = (entry["balanced_interval"] if entry else shared["balanced_interval"]["sensor"])[0]
    tested = sum(recall is not None for recall in shared["recall"]["sensor"])
    return tested > 1 and bool(low <= 1 / tested)


def stability_check(summary: Tree) -> Check:
    shared = summary["shared"]
    resamples = shared["stability"]["resamples"]
    rare = [each for each in shared["regions"] if each["chosen"] < STEADY * resamples]
    if not rare:
        detail = (
            f"At least half of {resamples} resamples chose each band, or one that serves as well."
        )
        return Check(True, "Stable choice", detail)
    detail = (
        f"Fewer than half of {resamples} resamples chose the region of {len(rare)} of the "
        f"{len(shared['kept'])} bands. The result holds for this set, but other sets do about as "
        "well, so read no chemistry into those bands."
    )
    return Check(False, "Unstable choice", detail)
