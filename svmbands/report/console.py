"""The table that ends a run."""

import json
from pathlib import Path
from typing import Any

from svmbands.core.bands import unit_symbol
from svmbands.core.names import rounded
from svmbands.report.stored import Stored, laboratory_sentences, mixtures_sentence, titled_sets

# The table should fit one screen of a terminal.
_MAX_PAIRS = 12
_MAX_BANDS = 12
_MAX_WARNINGS = 4


def closing_table(output: Path) -> str:
    summary = json.loads((output / "summary.json").read_bytes())
    pairs, shared, warnings = summary["pairs"], summary["shared"], summary["warnings"]
    many = len(pairs) > _MAX_PAIRS
    shown = sorted(pairs, key=lambda pair: pair["accuracy"]["sensor"]) if many else pairs
    rows = [["Classes", "Best full", "Full", "Reduced", "Sensor", "Kept bands"]]
    rows += [_row(" vs ".join(pair["classes"]), pair) for pair in shown[:_MAX_PAIRS]]
    rows.append(_row("All, shared", shared))
    width = max(len(row[0]) for row in rows)

    notes = ["SIMULATED data"] * summary["simulated"]
    notes += ["optimistic pixel split"] * summary["split"]["optimistic"]
    notes += [f"the {_MAX_PAIRS} hardest of {len(pairs)} pairs"] * many
    detection = summary.get("detection")
    stored = Stored.of(summary)
    lines = _detection_lines(detection, stored.size, summary["simulated"]) if detection else []
    lines += filter(None, [mixtures_sentence(summary), _intruders_line(summary["sources"])])
    lines += ["", "Test accuracy in %" + (f" ({'; '.join(notes)})" if notes else "")]
    lines += [f"{a:<{width}}  {b:>9}  {c:>5}  {d:>7}  {e:>6}  {f}" for a, b, c, d, e, f in rows]
    lines += laboratory_sentences(summary)
    if centres := summary["bands"]["centres"]:
        listed = ", ".join(f"{centres[number - 1]:.5g}" for number in shared["kept"])
        lines.append(f"Shared bands lie at {listed} {unit_symbol(summary['bands']['unit'])}")
    if ties := _ties(shared, summary["config"]["bands"]["tolerance"]):
        lines.append(f"As good in the shared set, one exchange at a time: {ties}")
    lines += _filter_lines(summary, stored)
    if detection and not detection["computed"]:
        lines.append("These accuracies cover only the plume pixels that all bands had found.")
    lines += [f"Warning ({w['code']}): {w['message']}" for w in warnings[:_MAX_WARNINGS]]
    if len(warnings) > _MAX_WARNINGS:
        lines.append(f"The report has {len(warnings) - _MAX_WARNINGS} more warnings.")
    return "\n".join([*lines, f"Results are in {output}; start with report.html."])


def _filter_lines(summary: dict[str, Any], stored: Stored) -> list[str]:
    if not (sets := titled_sets(summary)):
        return []
    off_centre = "Off centre" if "tolerance" in summary["config"]["filters"] else ""
    rows = [["Set", "Count", "Accuracy", "Against the first (95 %)", off_centre]]
    for title, own in sets:
        against = ""
        if own["difference"] is not None:
            ends = " to ".join(f"{100 * end:+z.1f}" for end in own["difference_interval"])
            against = f"{100 * own['difference']:+z.1f} ({ends})"
        accuracy, off = (f"{100 * own[key]:.1f}" for key in ("accuracy", "accuracy_with_tolerance"))
        rows.append(
            [_printable(title), str(len(own["centres"])), accuracy, against, off_centre and off]
        )
    width = max(len(row[0]) for row in rows)
    lines = [
        "",
        *(f"{a:<{width}}  {b:>5}  {c:>8}  {d:>24}  {e:>10}".rstrip() for a, b, c, d, e in rows),
    ]
    if stored.own:
        shapes = list(zip(stored.own["centres"], stored.own["widths"], strict=True))
        listed = ", ".join(f"{centre:.5g}/{width:.3g}" for centre, width in shapes[:_MAX_BANDS])
        more = ", …" * (len(shapes) > _MAX_BANDS)
        unit = unit_symbol(summary["bands"]["unit"])
        lines.append(f"The stored model's filters, as centre/width: {listed}{more} {unit}".rstrip())
    return lines


def _detection_lines(detection: dict[str, Any], count: int, simulated: bool) -> list[str]:
    rows = [["Gas", "Found, %", "Named, %", "Limit, all bands", f"Limit, {count} kept", ""]]
    for name, own in detection["gases"].items():
        shares = (f"{100 * own[key]:.1f}" for key in ("found", "named"))
        limits = ("-" if limit is None else rounded(limit) for limit in own["limit"].values())
        rows.append([_printable(name), *shares, *limits, own["unit"] or "(no spectrum)"])
    width, notes = max(len(row[0]) for row in rows), ["SIMULATED data"] * simulated
    notes += ["COMPUTED from spectra, not measured on a release"] * detection["computed"]
    lines = ["", "The stored model on held-out data" + (f" ({'; '.join(notes)})" if notes else "")]
    lines += [
        f"{a:<{width}}  {b:>8}  {c:>8}  {d:>16}  {e:>14}  {f}".rstrip() for a, b, c, d, e, f in rows
    ]
    lines += [
        f"Interferent {_printable(name)}: alarms in {100 * own['alarms']:.1f} % of its pixels"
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


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in name)


def _ties(result: dict[str, Any], tolerance: float) -> str:
    ties = []
    for kept in result["substitutes"][:_MAX_BANDS]:
        if others := [str(each["band"]) for each in kept["options"] if each["cost"] <= tolerance]:
            ties.append(f"{' or '.join(others)} for {kept['band']}")
    return "; ".join(ties)


def _row(name: str, result: dict[str, Any]) -> list[str]:
    scores = [f"{100 * result['accuracy'][model]:.1f}" for model in ("full", "reduced", "sensor")]
    scores.insert(0, f"{100 * result['best_full']['accuracy']:.1f}")
    name += " (a class untested)" * (None in result["recall"]["sensor"])
    kept = ", ".join(map(str, result["kept"][:_MAX_BANDS]))
    more = len(result["kept"]) - _MAX_BANDS
    return [_printable(name), *scores, f"{kept} and {more} more" if more > 0 else kept]
