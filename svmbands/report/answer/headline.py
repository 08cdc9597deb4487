"""Which bands, what they lose, and whether to trust that."""

from svmbands.core.arrays import Tree
from svmbands.report.answer.calibration import intervals_sentence
from svmbands.report.answer.checks import (
    Check,
    loss_check,
    precision_check,
    seldom_chosen,
    stability_check,
)
from svmbands.report.answer.gases import found_checks, goal, missed_plumes, naming_checks
from svmbands.report.answer.inputs import preprocessing_sentence
from svmbands.report.answer.number_text import (
    MOST_BANDS,
    Axis,
    bands_on_offer,
    counted_noun,
    listed,
)
from svmbands.report.answer.other_sets import comparisons, filters_in_words, what_to_order
from svmbands.report.answer.pairs import pairs_lead
from svmbands.report.answer.wording import wording_of
from svmbands.report.stored import StoredSet


def page_headline(summary: Tree) -> str:
    """Return the sensor's headline on the page.

    Where it follows the pairs' answer, it sets any smaller set of bands beside the kept one.
    """
    if not _follows_pairs(summary):
        return f"{sensor_headline(summary)} {missed_plumes(summary)}".rstrip()
    if choice := _choice(summary):
        return f"{choice}; all bands give {wording_of(summary).on_all_bands(summary['shared'])}."
    return sensor_headline(summary)


def sensor_headline(summary: Tree) -> str:
    """Return the sentences that set the stored model's test figure beside that of all bands."""
    stored, words = StoredSet.of(summary), wording_of(summary)
    all_bands = f"all bands give {words.on_all_bands(summary['shared'])}"
    kept = f"{stored.size} of {bands_on_offer(summary)}"
    if stored.is_filters:
        kept = filters_in_words(stored.entry)
    elif stored.keeps_every_band and stored.size > 1:
        kept = f"No band is dropped: the {stored.size} bands"
        all_bands = f"the best model on them gives {words.on_all_bands(summary['shared'])}"
    value, _ = words.stated(stored.entry)
    claim = words.claim(summary, goal(summary), value, is_plural=stored.size > 1)
    sentences = [f"{kept} {claim}{' in a built sensor' if stored.built else ''}; {all_bands}."]
    if not stored.beats_guessing:
        sentences.append("In a test of this size, that is not clearly better than guessing.")
        if stored.built:
            sentences.append(f"Of the sensor's errors, {stored.built['costliest']} costs most.")
    return " ".join(filter(None, sentences))


def _follows_pairs(summary: Tree) -> bool:
    return pairs_lead(summary["target"], summary["config"])


def _choice(summary: Tree) -> str:
    """Return the test figures of the smaller set and the kept one, if a reader has that choice."""
    stored, words, fewest = StoredSet.of(summary), wording_of(summary), summary["shared"]["fewest"]
    if not fewest or stored.is_filters or stored.built or not stored.beats_guessing:
        return ""
    count = len(fewest["kept"])
    figure = words.amount(fewest[words.key])
    return (
        f"{counted_noun(count, 'band')} give{'s' * (count == 1)} "
        f"{figure if words.key == 'accuracy' else f'an {words.test_measure} of {figure}'}, and "
        f"{stored.size} give {words.amount(words.recorded(stored.entry)[0])}"
    )


def fewer_bands(summary: Tree, *, is_in_headline: bool = False) -> str:
    """Return sentences on any smaller set that loses little more, and how to get its model."""
    if not (choice := _choice(summary)):
        return ""
    kept = summary["shared"]["fewest"]["kept"]
    opening = "" if is_in_headline else f"Fewer may do: {choice}. "
    caveat = ", whose detection limits may be higher" if "detection" in summary else ""
    return (
        f"{opening}The smaller set is {named_bands(Axis(summary), kept)}. Set bands.shared to "
        f"{len(kept)} to store its model{caveat}."
    )


def what_to_keep(summary: Tree) -> str:
    """Return the bands or filters to keep, in a sentence."""
    stored = StoredSet.of(summary)
    if not stored.beats_guessing:
        return f"No {stored.noun}s can be recommended from these data."
    return _recommendation(summary, stored.entry if stored.is_filters else None)


def _recommendation(summary: Tree, filters: Tree | None) -> str:
    axis, shared = Axis(summary), summary["shared"]
    if filters:
        return what_to_order(summary, filters)
    kept, seldom = shared["kept"], seldom_chosen(shared)
    if not seldom:
        return f"Keep {named_bands(axis, kept)}."
    others = f"most {shared['stability']['source']}"
    recurring = listed([str(band) for band in kept if band not in seldom])
    agreement = f"Of these, {others} agree only on {recurring}"
    if not recurring:
        agreement = f"{others.capitalize()} chose other bands"
    return f"The stored model reads {named_bands(axis, kept)}. {agreement}."


def named_bands(axis: Axis, kept: list[int]) -> str:
    """Return some bands by their numbers and their centres."""
    numbers = f"band{'s' * (len(kept) > 1)} {listed(list(map(str, kept)), most=MOST_BANDS)}"
    if not axis.centres or len(kept) > MOST_BANDS:
        return numbers
    return f"{numbers}: {axis.with_unit(listed(list(map(axis.position, kept)), most=MOST_BANDS))}"


def other_sets(summary: Tree) -> list[str]:
    """Return sentences that set our filters or bands beside a free design and the given sets."""
    words = wording_of(summary)
    return comparisons(summary.get("filters"), lambda entry: words.amount(words.stated(entry)[0]))


def checks(summary: Tree) -> list[Check]:
    """Return all checks on whether to trust the stored model's figures."""
    shared = [loss_check(summary), precision_check(summary), stability_check(summary)]
    found = [] if _follows_pairs(summary) else found_checks(summary)
    return [*found, *naming_checks(summary), *shared]


def other_findings(summary: Tree) -> list[str]:
    """Return sentences on what the test covers, on specimens, and on other splits."""
    if "shared" not in summary:
        return list(filter(None, [_one_field_sentence(summary)]))
    sentences = [
        folds_sentence(summary),
        _one_field_sentence(summary),
        preprocessing_sentence(summary),
        intervals_sentence(summary),
        _specimens_sentence(summary),
        _repeats_sentence(summary),
    ]
    return list(filter(None, sentences))


def folds_sentence(summary: Tree) -> str:
    """Return how the folds tested the stored model, if any did."""
    if not (folds := summary["split"]["folds"]):
        return ""
    stability = summary["shared"]["stability"]
    bands = _sizes(stability["sets"]) if stability["source"] == "folds" else "bands"
    if StoredSet.of(summary).is_filters:
        bands = "settings, and any filters that are designed"
    elif _choice(summary):
        bands += " and its own smaller set"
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
    stored = StoredSet.of(summary)
    ours = round(count * stored.entry["specimen_accuracy"]["sensor"])
    on_all = round(count * shared["specimen_accuracy"]["best_full"])
    subject = f"the stored {stored.noun}s{', as recorded,' if stored.built else ''}"
    return (
        f"With one decision a specimen, {subject} get {ours} of {count} right, and all bands "
        f"{on_all}."
    )


def _repeats_sentence(summary: Tree) -> str:
    if not (repeats := summary.get("repeats")):
        return ""
    words = wording_of(summary)

    def mean_and_spread(model: str) -> str:
        return f"{words.number(repeats['mean'][model])} ± {words.amount(repeats['spread'][model])}"

    sensor, full = mean_and_spread("sensor"), mean_and_spread("best_full")
    return (
        f"Over {repeats['count']} splits, sets of {_sizes(repeats['kept'])} give {sensor}, and all "
        f"bands {full}."
    )


def _sizes(sets: list[list[int]]) -> str:
    fewest, most = min(map(len, sets)), max(map(len, sets))
    return counted_noun(most, "band") if fewest == most else f"{fewest} to {most} bands"


def why_sets_differ(summary: Tree) -> str:
    """Return the reason why the only pair's bands differ from the shared ones, if they do.

    With two classes, the pair and the shared set answer different questions. For any other study
    the text is empty.
    """
    pairs = summary["pairs"]
    if not pairs or len(summary["classes"]) > 2 or "shared" not in summary:
        return ""
    if pairs[0]["kept"] == summary["shared"]["kept"]:
        return ""
    return (
        "The pair's bands show where the classes differ. The shared ones work alone, in a sensor."
    )
