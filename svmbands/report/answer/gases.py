"""What the answer says of gases. For any other study, each part is empty."""

from svmbands.core.arrays import Tree
from svmbands.core.names import rounded
from svmbands.report.answer.checks import Check
from svmbands.report.answer.words import percent
from svmbands.report.stored import Stored

_MOST_NAMED = 0.9  # of each gas's plume


def goal(summary: Tree) -> str:
    gases = list(summary.get("detection", {}).get("gases", ()))
    return f"{gases[0]} from the background" if len(gases) == 1 else ""


def missed_plumes(summary: Tree) -> str:
    cubes = summary.get("detection", {}).get("cubes")
    if not cubes or cubes["found"] == cubes["given"]:
        return ""
    return (
        f"But the plume was missed in {cubes['given'] - cubes['found']} of {cubes['given']} cubes."
    )


def origins(summary: Tree) -> list[str]:
    return ["COMPUTED from spectra"] * summary.get("detection", {}).get("computed", False)


def plume_checks(summary: Tree) -> list[Check]:
    if "detection" not in summary:
        return []
    detection = summary["detection"]
    named = min(own["named"] for own in detection["gases"].values())
    scope = "computed puff" if detection["computed"] else "plume, as all bands outlined it,"
    detail = (
        f"The stored model names at least {percent(named)} % of each gas's {scope} and marks "
        f"{100 * detection['false_pixels']:.2g} % of the plume-free pixels."
    )
    verdict = f"{percent(named)} % of plume named"
    if cubes := detection.get("cubes"):
        detail += " The accuracies cover only the plume pixels that all bands had found."
        if missed_plumes(summary):
            detail += " Fainter plumes are lost whole. A cube without gas belongs in 'background'."
        if missed_plumes(summary) or named >= _MOST_NAMED:
            verdict = f"Plume found in {cubes['found']} of {cubes['given']} cubes"
    is_quiet = all(each["code"] != "false-alarms" for each in summary["warnings"])
    if not (is_quiet or missed_plumes(summary)):
        verdict = "Too many false alarms"
    has_passed = named >= _MOST_NAMED and is_quiet and not missed_plumes(summary)
    return [Check("passed" if has_passed else "failed", verdict, detail)]


def limit_lines(summary: Tree) -> list[str]:
    limits = []
    for name, own in summary.get("detection", {}).get("gases", {}).items():
        if own["unit"] and all(own["limit"].values()):
            kept = "built" if "built" in own["limit"] else "sensor"
            sensor, full = (rounded(own["limit"][key]) for key in (kept, "full"))
            limits.append(f"{name} {sensor} ({full}) {own['unit']}")
    if not limits:
        return []
    return [
        f"Detection limit (with all bands): {'; '.join(limits)}, {summary['detection']['path']}"
    ]


def mixtures_sentence(summary: Tree) -> str:
    """Empty unless there are gases to mix."""
    mixtures = summary.get("detection", {}).get("mixtures")
    stored = Stored.of(summary)
    count, noun = stored.size, stored.noun
    if not mixtures:
        return ""
    if mixtures["told_from_intruders"]:
        return f"The {count} kept {noun}s tell a mixture from an intruder."
    needed = mixtures["bands_needed"]
    kept = f"One {noun} is" if count == 1 else f"The {count} kept {noun}s are"
    remedy = f"{needed} bands would do" if needed else "no number of these bands would do"
    return f"{kept} too few to tell a mixture from an intruder; {remedy}."
