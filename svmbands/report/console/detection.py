"""What the end of a run says of gases."""

from typing import Any

from svmbands.core.names import rounded
from svmbands.report.stored import Stored, printable


def opening_lines(summary: dict[str, Any]) -> list[str]:
    if "detection" not in summary:
        return []
    lines = _detection_lines(summary["detection"], Stored.of(summary).size, summary["simulated"])
    return [
        *lines,
        *filter(None, [mixtures_sentence(summary), _intruders_line(summary["sources"])]),
    ]


def caveats(summary: dict[str, Any]) -> list[str]:
    if "detection" not in summary or summary["detection"]["computed"]:
        return []
    return ["These accuracies cover only the plume pixels that all bands had found."]


def mixtures_sentence(summary: dict[str, Any]) -> str:
    """Empty unless there are gases to mix."""
    mixtures = summary.get("detection", {}).get("mixtures")
    count, noun, _ = Stored.of(summary)
    if not mixtures:
        return ""
    if mixtures["told_from_intruders"]:
        return f"The {count} kept {noun}s tell a mixture from an intruder."
    needed = mixtures["bands_needed"]
    kept = f"One {noun} is" if count == 1 else f"The {count} kept {noun}s are"
    remedy = f"{needed} bands would do" if needed else "no number of these bands would do"
    return f"{kept} too few to tell a mixture from an intruder; {remedy}."


def _detection_lines(detection: dict[str, Any], count: int, simulated: bool) -> list[str]:
    rows = [["Gas", "Found, %", "Named, %", "Limit, all bands", f"Limit, {count} kept", ""]]
    for name, own in detection["gases"].items():
        shares = (f"{100 * own[key]:.1f}" for key in ("found", "named"))
        limits = ("-" if limit is None else rounded(limit) for limit in own["limit"].values())
        rows.append([printable(name), *shares, *limits, own["unit"] or "(no spectrum)"])
    width = max(len(row[0]) for row in rows)
    notes = ["SIMULATED data"] * simulated
    notes += ["COMPUTED from spectra, not measured on a release"] * detection["computed"]
    lines = ["", "The stored model on held-out data" + (f" ({'; '.join(notes)})" if notes else "")]
    lines += [
        f"{a:<{width}}  {b:>8}  {c:>8}  {d:>16}  {e:>14}  {f}".rstrip() for a, b, c, d, e, f in rows
    ]
    lines += [
        f"Interferent {printable(name)}: alarms in {100 * own['alarms']:.1f} % of its pixels"
        for name, own in detection["interferents"].items()
    ]
    lines.append(f"False alarms: {100 * detection['false_pixels']:.2g} % of plume-free pixels.")
    if any(own["unit"] for own in detection["gases"].values()):
        contrast = (
            f", at a contrast of {detection['contrast']:g} K" if detection["contrast"] else ""
        )
        lines.append(
            "At a limit, 9 in 10 single pixels pass the threshold for "
            f"{100 * detection['false_alarm_rate']:g} % false alarms{contrast}."
        )
    return lines


def _intruders_line(sources: list[dict[str, Any]]) -> str:
    counts = [each["intruder_pixels"] for each in sources if each.get("intruder_pixels")]
    if not counts:
        return ""
    return f"Intruders: {sum(counts):,} pixels in {len(counts)} cube(s) were left out."
