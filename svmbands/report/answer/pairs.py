"""What the answer says of the pairs: their bands, and full against reduced accuracy."""

from collections.abc import Iterable

from svmbands.core.arrays import Tree
from svmbands.report.answer.checks import Check, loss_state, sample_size_check
from svmbands.report.answer.gases import found_checks, has_only_given_masks, missed_plumes
from svmbands.report.answer.number_text import bands_on_offer, listed, percent
from svmbands.report.answer.wording import wording_of


def pairs_lead(target: str, config: Tree) -> bool:
    """Return whether the answer opens with the pairs: for gases, or if the config asks so."""
    if config["pairs"] == "none":
        return False
    return target == "plume" or config["pairs"] != "all" or config["bands"]["shared"] == "none"


def pairs_headline(summary: Tree) -> str:
    """Return how many bands the pairs keep, and their reduced accuracy beside the full one."""
    pairs = [pair for pair in summary["pairs"] if any(pair["weights"])]
    if not pairs:
        return _empty_models(summary)
    counts = [len(pair["kept"]) for pair in pairs]
    goal = "each pair apart" if len(pairs) == len(summary["pairs"]) else f"{len(pairs)} pairs apart"
    if len(pairs) == 1:
        goal = " from ".join(pairs[0]["classes"])
    how_many = _span(map(str, sorted(counts)), " or " if max(counts) == min(counts) + 1 else " to ")
    sentences = [
        f"{how_many} of {bands_on_offer(summary)} "
        f"{'tell' if max(counts) > 1 else 'tells'} {goal} with {_accuracies(pairs, 'reduced')} "
        f"accuracy; all bands give {_accuracies(pairs, 'full')}.",
        _empty_models(summary),
        missed_plumes(summary),
    ]
    if n_near_chance := sum(not pair["beats_guessing"] for pair in pairs):
        which = "" if n_near_chance == len(pairs) else f" for {n_near_chance} of {len(pairs)} pairs"
        sentences.append(
            f"In a test of this size, that is not clearly better than guessing{which}."
        )
    return " ".join(filter(None, sentences))


def _empty_models(summary: Tree) -> str:
    empty = [_names(pair) for pair in summary["pairs"] if not any(pair["weights"])]
    if not empty:
        return ""
    remedy = "" if summary["config"]["svm"]["C"] == "auto" else " Raise svm.C, or set it to auto."
    return f"The L1 SVM gives no band a weight for {listed(empty, most=3)}.{remedy}"


def what_reduced_means(summary: Tree) -> str:
    """Return whether the reduced models owe anything to the dropped bands, in a line."""
    pairs = summary["pairs"]
    reduced = pairs[0]["models"]["reduced"]
    if not reduced["mixes_all_bands"]:
        return "Reduced uses nothing but the kept bands."
    how = "preprocessed over all bands"
    if "standardize-pixel" in reduced["input"]:
        how = "standardized over all bands"
    alone = _accuracies(pairs, "sensor")
    return f"Reduced is {how}. A sensor with the kept bands alone would give {alone}."


def what_plain_leaves(summary: Tree) -> str:
    """Return the caveat of the plain recipe, or nothing for any other study."""
    if summary["config"].get("recipe") != "plain":
        return ""
    if has_only_given_masks(summary):
        return "The plain recipe leaves drift in the spectra. Compare with 'recipe: robust'."
    return (
        "The plain recipe leaves drift in the spectra, and takes a vehicle, dust or a new cloud "
        "for plume. Look at the plume figures, or compare with 'recipe: robust'."
    )


def pair_checks(summary: Tree) -> list[Check]:
    """Return the checks of the pairs' figures, each judged by the pair that fares worst."""
    pairs, words = summary["pairs"], wording_of(summary)

    def reach(pair: Tree) -> float:
        low, high = pair["interval"]["reduced"]
        return float(max(pair["accuracy"]["reduced"] - low, high - pair["accuracy"]["reduced"]))

    widest = max(pairs, key=lambda pair: (not pair["beats_guessing"], reach(pair)))
    size = sample_size_check(
        summary,
        f"For {_names(widest)}, the reduced accuracy",
        (widest["accuracy"]["reduced"], widest["interval"]["reduced"]),
        beats_guessing=widest["beats_guessing"],
    )
    return [*found_checks(summary), _loss_check(pairs, words.small_loss(summary)), size]


def _loss_check(pairs: list[Tree], allowed: float) -> Check:
    def state(pair: Tree) -> int:
        found = loss_state(pair["loss_interval"], allowed, beats_guessing=pair["beats_guessing"])
        return ("passed", "undecided", "failed").index(found)

    worst = max(pairs, key=lambda pair: (state(pair), pair["loss"]))
    points = max(
        float(percent(pair["accuracy"]["full"])) - float(percent(pair["accuracy"]["reduced"]))
        for pair in pairs
    )
    verdict = f"{'Up to ' if len(pairs) > 1 else ''}{points:.{1 if points >= 0.05 else 2}f} points"
    verdict = f"{verdict} lost" if points > 0 else "No loss seen"
    low, high = worst["loss_interval"]
    detail = (
        f"For {_names(worst)}, the loss of reduced against full has a 95 % interval of "
        f"{100 * low:z.1f} to {100 * high:z.1f} points."
    )
    if state(worst) == 2:
        return Check("failed", verdict, f"{detail} To lose less, set a larger svm.C or bands.keep.")
    if state(worst) == 1:
        caveat = f"The test cannot tell whether it is under {100 * allowed:.1f} points."
        if not worst["beats_guessing"]:
            caveat = "That pair is not clearly better than guessing, so this tells nothing."
        return Check("undecided", f"{verdict} (undecided)", f"{detail} {caveat}")
    return Check("passed", verdict, detail)


def _names(pair: Tree) -> str:
    return " vs ".join(pair["classes"])


def _accuracies(pairs: list[Tree], model: str) -> str:
    return f"{_span(map(percent, sorted(pair['accuracy'][model] for pair in pairs)))} %"


def _span(rising: Iterable[str], between: str = " to ") -> str:
    """Return the first and the last as a range, or just one of them if they read the same."""
    texts = list(rising)
    return between.join(dict.fromkeys([texts[0], texts[-1]]))
