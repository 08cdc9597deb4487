"""Which bands, what they lose, and whether to trust that."""

from svmbands.core.arrays import Tree
from svmbands.report.answer.checks import (
    STEADY,
    Check,
    chance_level,
    loss_check,
    precision_check,
    stability_check,
)
from svmbands.report.answer.gases import goal, missed_plumes, plume_checks
from svmbands.report.answer.words import MOST_LISTED, Axis, counted_noun, listed, percent
from svmbands.report.stored import Stored

_MOST_NAMES = 4  # of classes in the headline
_MOST_REGIONS = 5


def headline(summary: Tree) -> str:
    stored, classes = Stored.of(summary), list(summary["classes"])
    kept = f"{stored.size} of {summary['bands']['count']} bands"
    if stored.own:
        kept = counted_noun(stored.size, "filter")
    names = listed(classes) if len(classes) <= _MOST_NAMES else f"{len(classes)} classes"
    return (
        f"{kept} tell{'s' * (stored.size == 1)} {goal(summary) or f'{names} apart'} with "
        f"{percent(stored.accuracy)} % accuracy{' in a built sensor' * bool(stored.built)}; "
        "all bands give "
        f"{percent(summary['shared']['best_full']['accuracy'])} %. {missed_plumes(summary)}"
    ).rstrip() + _guessing(summary)


def _guessing(summary: Tree) -> str:
    built = Stored.of(summary).built
    if not chance_level(summary):
        return ""
    cause = f" Of the sensor's errors, {built['costliest']} costs most." if built else ""
    return f" That is not clearly better than guessing.{cause}"


def what_it_needs(summary: Tree) -> str:
    if chance_level(summary):
        return ""
    stored, axis = Stored.of(summary), Axis(summary)
    return needs_sentence("The recorded accuracy" if stored.built else "That", stored.needs, axis)


def needs_sentence(subject: str, needs: Tree, axis: Axis) -> str:
    centre = f"{needs['centre_error']:g}"
    centre = axis.with_unit(centre) if axis.centres else f"{centre} bands"
    return (
        f"{subject} needs a signal-to-noise ratio of {needs['snr']:,.0f}, gains within "
        f"{100 * needs['gain_error']:g} % and centres within {centre}."
    )


def what_to_keep(summary: Tree) -> str:
    stored = Stored.of(summary)
    if chance_level(summary):
        return f"No {stored.noun}s can be recommended from these data."
    return recommendation(summary, stored.own)


def recommendation(summary: Tree, filters: Tree | None) -> str:
    """An unstable choice is given as the regions to which the resamples return."""
    axis, kept = Axis(summary), summary["shared"]["kept"]
    if filters:
        centres = listed([f"{centre:.5g}" for centre in filters["centres"]])
        return f"The filters are centred at {axis.with_unit(centres)}."
    if stability_check(summary).passed:
        if len(kept) > MOST_LISTED:
            return f"Keep the {len(kept)} bands in tables/filters.csv."
        numbers = f"Keep band{'s' * (len(kept) > 1)} {listed(list(map(str, kept)))}"
        centres = axis.with_unit(listed(list(map(axis.position, kept))))
        return f"{numbers}: {centres}." if axis.centres else f"{numbers}."
    regions = _recurring_regions(summary)
    where = f"Most have bands {'at' if axis.centres else 'among'} {regions}."
    return f"Many sets of bands serve equally. {where if regions else 'No region stands out.'}"


def checks(summary: Tree) -> list[Check]:
    shared = [loss_check(summary), precision_check(summary), stability_check(summary)]
    return [*plume_checks(summary), *shared]


def other_findings(summary: Tree) -> list[str]:
    """How the shared bands do by specimen, and on other splits."""
    shared, sentences = summary["shared"], []
    if shared.get("judged_by") == "mean":
        sentences.append(
            "Each specimen is judged by its mean spectrum, which beat a vote of its pixels."
        )
    count = shared.get("test_specimens", 0)
    if shared.get("judged_by") != "mean" and 0 < count < sum(
        own["test"] for own in summary["classes"].values()
    ):
        right = {key: round(count * share) for key, share in shared["specimen_accuracy"].items()}
        sentences.append(
            f"With one decision a specimen, the bands get {right['sensor']} of {count} right, and "
            f"all bands {right['best_full']}."
        )
    if repeats := summary.get("repeats"):
        sensor, full = (
            f"{100 * repeats['mean'][key]:.1f} ± {100 * repeats['spread'][key]:.1f} %"
            for key in ("sensor", "best_full")
        )
        counts = sorted(map(len, repeats["kept"]))
        sizes = " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]])))
        sentences.append(
            f"Over {repeats['count']} splits, {sizes} band(s) give {sensor}, and all bands {full}."
        )
    return sentences


def why_sets_differ(summary: Tree) -> str:
    """With two classes, the only pair and the shared set answer different questions."""
    pairs = summary["pairs"]
    if len(summary["classes"]) > 2 or not pairs or pairs[0]["kept"] == summary["shared"]["kept"]:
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
