"""The lines that end a run."""

import json
from pathlib import Path

from svmbands.core.arrays import Tree
from svmbands.report.answer.calibration import equation
from svmbands.report.answer.gases import limit_lines, origins
from svmbands.report.answer.headline import (
    checks,
    headline,
    other_findings,
    what_it_needs,
    what_to_keep,
    why_sets_differ,
)
from svmbands.report.answer.words import listed, percent

_MARKS = {"passed": "ok", "failed": "!!", "undecided": "??"}
_MOST_LINES = 12
_MOST_PAIRS = 3  # with more, only the one that loses most is shown


def closing_lines(output: Path) -> str:
    summary = json.loads((output / "summary.json").read_bytes())
    marks = ["SIMULATED data"] * summary["simulated"] + origins(summary)
    first = f"{headline(summary)} {what_it_needs(summary)}"
    more = [*_pair_lines(summary), equation(summary), *limit_lines(summary)]
    more = list(filter(None, [*more, *other_findings(summary), why_sets_differ(summary)]))
    opening = [
        (f"{', '.join(marks)}: " if marks else "") + first.rstrip(),
        what_to_keep(summary),
        *(f"  {_MARKS[each.state]}  {each.verdict}" for each in checks(summary)),
    ]
    ending = [
        *_warning_lines(summary["warnings"]),
        f"Results are in {output}; start with report.html.",
    ]
    room = _MOST_LINES - len(opening) - len(ending)
    return "\n".join(map(_printable, [*opening, *more[:room], *ending]))


def _pair_lines(summary: Tree) -> list[str]:
    pairs = summary["pairs"]
    if len(pairs) <= _MOST_PAIRS:
        return list(map(_pair_line, pairs))
    worst = max(pairs, key=lambda pair: pair["accuracy"]["full"] - pair["accuracy"]["reduced"])
    return [f"Of {len(pairs)} pairs, the largest loss is for {_pair_line(worst)}"]


def _pair_line(pair: Tree) -> str:
    full, reduced, sensor = (pair["accuracy"][model] for model in ("full", "reduced", "sensor"))
    alone = f"; {percent(sensor)} % from those alone" * (sensor != reduced)
    untested = " (a class untested)" * (None in pair["recall"]["sensor"])
    return (
        f"{' vs '.join(pair['classes'])}{untested}: full {percent(full)} %, "
        f"reduced {percent(reduced)} % with band{'s' * (len(pair['kept']) > 1)} "
        f"{listed(list(map(str, pair['kept'])))}{alone}"
    )


def _warning_lines(warnings: list[Tree]) -> list[str]:
    if len(warnings) < 2:
        return [f"Warning ({each['code']}): {each['message']}" for each in warnings]
    codes = ", ".join(dict.fromkeys(each["code"] for each in warnings))
    return [f"{len(warnings)} warnings ({codes}). The report says what to do about each."]


def _printable(line: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in line)
