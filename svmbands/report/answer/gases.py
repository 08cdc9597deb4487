"""What the answer says of gases. For any other study, each part is empty."""

from svmbands.core.arrays import Tree
from svmbands.core.names import rounded
from svmbands.report.answer.checks import Check, State
from svmbands.report.answer.number_text import counted_noun, percent
from svmbands.report.stored import StoredSet

_LEAST_NAMED_SHARE = (
    0.9  # the least share of each gas's plume that must be named for the check to pass
)


def goal(summary: Tree) -> str:
    """Return "<gas> from the background" for a study of one gas, or else an empty string."""
    gas, *others = summary["classes"] if summary["target"] == "plume" else [""]
    return f"{gas} from the background" if others == ["clear"] else ""


def missed_plumes(summary: Tree) -> str:
    """Return a sentence if a release has a cube in which no plume was found."""
    found, given = _release_cubes(summary)
    fault = "the mask is empty" if has_only_given_masks(summary) else "the plume was missed"
    return f"But {fault} in {given - found} of {given} cubes." if found < given else ""


def has_only_given_masks(summary: Tree) -> bool:
    """Return whether the config gives the masks of every release, so that no plume was sought."""
    releases = summary["config"].get("releases", {})
    return bool(releases) and all(release.get("masks") for release in releases.values())


def found_checks(summary: Tree) -> list[Check]:
    """Return the check that every release cube showed a plume. Other studies have no check."""
    found, given = _release_cubes(summary)
    if not given:
        return []
    state: State = "failed" if found < given else "passed"
    cubes = f"{found} of {counted_noun(given, 'cube')}"
    if has_only_given_masks(summary):
        detail = "The accuracies cover the pixels in the given masks."
        return [Check(state, f"Masks give plume in {cubes}", detail)]
    detail = "The accuracies cover only the plume pixels that were detected with all bands."
    if found < given:
        detail += " Fainter plumes are missed entirely. A cube without gas belongs in 'background'."
    return [Check(state, f"Plume found in {cubes}", detail)]


def _release_cubes(summary: Tree) -> tuple[int, int]:
    """Return how many of the releases' cubes gave plume pixels, and how many there are."""
    if summary["target"] != "plume" or summary["computed"]:
        return 0, 0
    return sum(cube["pixels"] > 0 for cube in summary["sources"]), len(summary["sources"])


def naming_checks(summary: Tree) -> list[Check]:
    """Return any check that the stored model names the plumes, with few false alarms."""
    if "detection" not in summary:
        return []
    detection = summary["detection"]
    named = min(gas["named"] for gas in detection["gases"].values())
    scope = "computed puff" if detection["computed"] else "plume, as all bands outlined it,"
    detail = (
        f"The stored model names at least {percent(named)} % of each gas's {scope} and marks "
        f"{100 * detection['false_pixels']:.2g} % of the plume-free pixels."
    )
    if any(each["code"] == "false-alarms" for each in summary["warnings"]):
        return [Check("failed", "Too many false alarms", detail)]
    state: State = "passed" if named >= _LEAST_NAMED_SHARE else "failed"
    return [Check(state, f"{percent(named)} % of plume named", detail)]


def limit_lines(summary: Tree) -> list[str]:
    """Return a line with the gases' detection limits, for the sensor and for all bands.

    A gas is left out if it has no unit, or lacks one of its limits. The list is empty if no gas is
    left.
    """
    limits = []
    for name, gas in summary.get("detection", {}).get("gases", {}).items():
        if gas["unit"] and all(gas["limit"].values()):
            kept = "built" if "built" in gas["limit"] else "sensor"
            sensor, full = rounded(gas["limit"][kept]), rounded(gas["limit"]["full"])
            limits.append(f"{name} {sensor} ({full}) {gas['unit']}")
    if not limits:
        return []
    return [
        f"Detection limit (with all bands): {'; '.join(limits)}, {summary['detection']['path']}"
    ]


def mixtures_sentence(summary: Tree) -> str:
    """Return a sentence on whether the kept bands tell a mixture of gases from an intruder.

    It is empty unless there are gases to mix.
    """
    mixtures = summary.get("detection", {}).get("mixtures")
    stored = StoredSet.of(summary)
    count, noun = stored.size, stored.noun
    if not mixtures:
        return ""
    if mixtures["told_from_intruders"]:
        return f"The {count} kept {noun}s tell a mixture from an intruder."
    needed = mixtures["bands_needed"]
    kept = f"One {noun} is" if count == 1 else f"The {count} kept {noun}s are"
    remedy = f"{needed} bands would do" if needed else "no number of these bands would do"
    return f"{kept} too few to tell a mixture from an intruder; {remedy}."
