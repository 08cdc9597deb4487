"""Which bands, what they lose, and whether to trust that."""

from svmbands.core.arrays import Tree
from svmbands.report.answer.calibration import intervals_sentence
from svmbands.report.answer.checks import (
    STEADY,
    Check,
    is_stable,
    loss_check,
    precision_check,
    stability_check,
)
from svmbands.report.answer.gases import goal, missed_plumes, plume_checks
from svmbands.report.answer.wording import wording_of
from svmbands.report.answer.words import MOST_LISTED, Axis, counted_noun, listed
from svmbands.report.stored import Stored

_MOST_REGIONS = 5


def headline(summary: Tree) -> str:
    """Return the answer in a sentence: what the stored model achieves, beside all bands."""
    stored, words = Stored.of(summary), wording_of(summary)
    kept = f"{stored.size} of {summary['bands']['count']} bands"
    if stored.is_filters:
        kept = counted_noun(stored.size, "filter")
    value, _ = words.stated(stored.entry)
    claim = words.claim(summary, goal(summary), value, is_plural=stored.size > 1)
    sentences = [
        f"{kept} {claim}{' in a built sensor' if stored.built else ''}; all bands give "
        f"{words.on_all_bands(summary['shared'])}.",
        missed_plumes(summary),
    ]
    if not stored.beats_guessing:
        sentences.append("That is not clearly better than guessing.")
        if stored.built:
            sentences.append(f"Of the sensor's errors, {stored.built['costliest']} costs most.")
    return " ".join(filter(None, sentences))


def what_it_needs(summary: Tree) -> str:
    """Return what the stored model asks of a built sensor, unless it is no better than a guess."""
    stored = Stored.of(summary)
    if not stored.beats_guessing:
        return ""
    subject = f"The recorded {wording_of(summary).noun}" if stored.built else "That"
    return _needs_sentence(subject, stored.entry["needs"], Axis(summary))


def _needs_sentence(subject: str, needs: Tree, axis: Axis) -> str:
    centre = f"{needs['centre_error']:g}"
    centre = axis.with_unit(centre) if axis.centres else f"{centre} bands"
    return (
        f"{subject} needs a signal-to-noise ratio of {needs['snr']:,.0f}, gains within "
        f"{100 * needs['gain_error']:g} % and centres within {centre}."
    )


def what_to_keep(summary: Tree) -> str:
    """Return the bands or filters to keep, in a sentence."""
    stored = Stored.of(summary)
    if not stored.beats_guessing:
        return f"No {stored.noun}s can be recommended from these data."
    return _recommendation(summary, stored.entry if stored.is_filters else None)


def _recommendation(summary: Tree, filters: Tree | None) -> str:
    """An unstable choice is given as the regions to which the resamples return."""
    axis, kept = Axis(summary), summary["shared"]["kept"]
    if filters:
        centres = listed([f"{centre:.5g}" for centre in filters["centres"]])
        return f"The filters are centred at {axis.with_unit(centres)}."
    if is_stable(summary):
        if len(kept) > MOST_LISTED:
            return f"Keep the {len(kept)} bands in tables/filters.csv."
        numbers = f"Keep band{'s' * (len(kept) > 1)} {listed(list(map(str, kept)))}"
        centres = axis.with_unit(listed(list(map(axis.position, kept))))
        return f"{numbers}: {centres}." if axis.centres else f"{numbers}."
    regions = _recurring_regions(summary)
    where = f"Most have bands {'at' if axis.centres else 'among'} {regions}."
    return f"Many sets of bands serve equally. {where if regions else 'No region stands out.'}"


def checks(summary: Tree) -> list[Check]:
    """Return all checks on whether to trust the answer."""
    shared = [loss_check(summary), precision_check(summary), stability_check(summary)]
    return [*plume_checks(summary), *shared]


def other_findings(summary: Tree) -> list[str]:
    """Return sentences on what the test covers, on specimens, and on other splits."""
    sentences = [
        _folds_sentence(summary),
        _one_field_sentence(summary),
        intervals_sentence(summary),
        _specimens_sentence(summary),
        _repeats_sentence(summary),
    ]
    return list(filter(None, sentences))


def _folds_sentence(summary: Tree) -> str:
    if not (folds := summary["split"]["folds"]):
        return ""
    stability = summary["shared"]["stability"]
    bands = _sizes(stability["sets"]) if stability["source"] == "folds" else "bands"
    return (
        f"The figures are pooled over {folds} folds, each of which chose its own {bands}. The "
        "stored model was then chosen and fitted on all samples."
    )


def _one_field_sentence(summary: Tree) -> str:
    classes = summary["classes"] if summary["target"] == "surface" else {}
    names = [name for name, counts in classes.items() if counts["split_by"] == "block"]
    if not names:
        return ""
    return (
        f"For {listed(names)}, the test pixels lie in the same fields as the training pixels, so "
        "the figures say nothing of new fields."
    )


def _specimens_sentence(summary: Tree) -> str:
    shared = summary["shared"]
    if shared.get("judged_by") == "mean":
        return "Each specimen is judged by its mean spectrum, which beat a vote of its pixels."
    count = shared.get("test_specimens", 0)
    if not 0 < count < wording_of(summary).spectra(summary, "test"):
        return ""
    right = {key: round(count * share) for key, share in shared["specimen_accuracy"].items()}
    subject = "the shared bands" if Stored.of(summary).is_filters else "the bands"
    return (
        f"With one decision a specimen, {subject} get {right['sensor']} of {count} right, and "
        f"all bands {right['best_full']}."
    )


def _repeats_sentence(summary: Tree) -> str:
    if not (repeats := summary.get("repeats")):
        return ""
    words = wording_of(summary)
    sensor, full = (
        f"{words.number(repeats['mean'][key])} ± {words.amount(repeats['spread'][key])}"
        for key in ("sensor", "best_full")
    )
    return (
        f"Over {repeats['count']} splits, sets of {_sizes(repeats['kept'])} give {sensor}, and all "
        f"bands {full}."
    )


def _sizes(sets: list[list[int]]) -> str:
    fewest, most = min(map(len, sets)), max(map(len, sets))
    return counted_noun(most, "band") if fewest == most else f"{fewest} to {most} bands"


def why_sets_differ(summary: Tree) -> str:
    """With two classes, the only pair and the shared set answer different questions."""
    pairs = summary["pairs"]
    if not pairs or len(summary["classes"]) > 2 or pairs[0]["kept"] == summary["shared"]["kept"]:
        return ""
    return "The pair's bands explain the difference. The shared ones must work alone, as a sensor."


def _recurring_regions(summary: Tree) -> str:
    stability, axis = summary["shared"]["stability"], Axis(summary)
    shares = zip(stability["by_band"], stability["by_region"], strict=True)
    numbers = [n for n, (own, near) in enumerate(shares, 1) if own and near >= STEADY]
    regions = axis.ranges(numbers, stability["reach"])
    if len(regions) > _MOST_REGIONS:
        return f"{axis.with_unit(', '.join(regions[:_MOST_REGIONS]))} and others"
    return axis.with_unit(listed(regions)) if regions else ""
