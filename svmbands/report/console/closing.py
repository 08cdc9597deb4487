"""The table that ends a run."""

import json
from pathlib import Path
from typing import Any

from svmbands.core.bands import unit_symbol
from svmbands.report.console.detection import caveats, opening_lines
from svmbands.report.stored import Stored, laboratory_sentences, printable, titled_sets

# The table should fit one screen of a terminal.
_MAX_PAIRS = 12
_MAX_BANDS = 12
_MAX_WARNINGS = 4


def closing_table(output: Path) -> str:
    summary = json.loads((output / "summary.json").read_bytes())
    pairs = summary["pairs"]
    shared = summary["shared"]
    warnings = summary["warnings"]
    many = len(pairs) > _MAX_PAIRS
    shown = sorted(pairs, key=lambda pair: pair["accuracy"]["sensor"]) if many else pairs
    rows = [["Classes", "Best full", "Full", "Reduced", "Sensor", "Kept bands"]]
    rows += [_row(" vs ".join(pair["classes"]), pair) for pair in shown[:_MAX_PAIRS]]
    rows.append(_row("All, shared", shared))
    width = max(len(row[0]) for row in rows)

    notes = ["SIMULATED data"] * summary["simulated"]
    notes += ["optimistic pixel split"] * summary["split"]["optimistic"]
    notes += [f"the {_MAX_PAIRS} hardest of {len(pairs)} pairs"] * many
    lines = opening_lines(summary)
    lines += ["", "Test accuracy in %" + (f" ({'; '.join(notes)})" if notes else "")]
    lines += [f"{a:<{width}}  {b:>9}  {c:>5}  {d:>7}  {e:>6}  {f}" for a, b, c, d, e, f in rows]
    lines += laboratory_sentences(summary)
    if centres := summary["bands"]["centres"]:
        listed = ", ".join(f"{centres[number - 1]:.5g}" for number in shared["kept"])
        lines.append(f"Shared bands lie at {listed} {unit_symbol(summary['bands']['unit'])}")
    if ties := _ties(shared, summary["config"]["bands"]["tolerance"]):
        lines.append(f"As good in the shared set, one exchange at a time: {ties}")
    lines += _filter_lines(summary, Stored.of(summary))
    lines += caveats(summary)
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
            [printable(title), str(len(own["centres"])), accuracy, against, off_centre and off]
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
    return [printable(name), *scores, f"{kept} and {more} more" if more > 0 else kept]
