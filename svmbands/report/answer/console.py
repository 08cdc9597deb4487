"""The lines that end a run, and those of them that a job prints as soon as it can."""

import json
from pathlib import Path

from svmbands.core.arrays import Tree
from svmbands.report.answer.built import what_a_built_sensor_gets, what_it_needs
from svmbands.report.answer.calibration import equation, equation_note
from svmbands.report.answer.checks import Check
from svmbands.report.answer.gases import limit_lines, missed_plumes
from svmbands.report.answer.headline import (
    checks,
    fewer_bands,
    named_bands,
    other_findings,
    other_sets,
    sensor_headline,
    what_to_keep,
    why_sets_differ,
)
from svmbands.report.answer.number_text import Axis, listed, percent
from svmbands.report.answer.other_sets import what_to_order
from svmbands.report.answer.pairs import (
    pair_checks,
    pairs_headline,
    pairs_lead,
    what_plain_leaves,
    what_reduced_means,
)
from svmbands.report.answer.rebuilt import rebuilt_answer
from svmbands.report.answer.several import SeveralAnswer
from svmbands.report.several_keys import has_several
from svmbands.report.stored import StoredSet

_MARKS = {"passed": "ok", "failed": "!!", "undecided": "??"}
_TO_COME = "The checks are to come."
# With more pairs, only the one that loses most is shown.
_MOST_LEADING_PAIRS, _MOST_OTHER_PAIRS = 6, 3


def closing_lines(output: Path) -> str:
    """Return the answer of the run whose results are in this folder."""
    summary = json.loads((output / "summary.json").read_bytes())
    if summary["target"] == "spectrum":
        lines = rebuilt_answer(summary)
    else:
        lines = _several_answer(summary) if has_several(summary) else _answer(summary)
    lines += [
        *_warning_lines(summary["warnings"]),
        f"Results are in {output}; start with report.html.",
    ]
    return _text(summary, lines)


def early_lines(summary: Tree) -> str:
    """Return the stored model's headline and what it keeps, from the little that is known."""
    headline = SeveralAnswer(summary).headline if has_several(summary) else sensor_headline(summary)
    stored = StoredSet.of(summary)
    kept = f"It keeps {named_bands(Axis(summary), summary['shared']['kept'])}."
    if stored.is_filters:
        kept = what_to_order(summary, stored.entry)
    return _text(summary, [headline, _joined(kept, missed_plumes(summary), _TO_COME)])


def early_pair_lines(summary: Tree) -> str:
    """Return a line for each pair that a job has finished."""
    return "\n".join(
        _text(summary, [f"{_pair_line(pair)}. {_TO_COME}"]) for pair in summary["pairs"]
    )


def _text(summary: Tree, lines: list[str]) -> str:
    lines = [_origin(summary) + lines[0], *lines[1:]]
    return "\n".join(map(_printable, filter(None, lines)))


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _answer(summary: Tree) -> list[str]:
    if pairs_lead(summary["target"], summary["config"]):
        lines = _pairs_answer(summary)
        if "shared" in summary:
            first, *more = _sensor_answer(summary)
            lines += [f"One sensor for all classes: {first}", *more]
    else:
        lines = _sensor_answer(summary) + _pair_lines(summary, _MOST_OTHER_PAIRS)
    # The equation is plain enough without its note, unless it has steps.
    has_steps = "quantity" in summary and StoredSet.of(summary).entry["equation"]["preprocess"]
    lines.append(
        f"{equation(summary)}. {equation_note(summary)}" if has_steps else equation(summary)
    )
    return [*lines, *limit_lines(summary), *other_findings(summary), why_sets_differ(summary)]


def _several_answer(summary: Tree) -> list[str]:
    answer = SeveralAnswer(summary)
    rows = [
        f"  {_MARKS[row.loss.state]}  {row.name}: RMSEP {row.words.amount(row.rmse)}; all bands "
        f"{row.words.amount(row.best_full)}, and PLS {row.words.amount(row.pls)}"
        + (
            f"; {row.words.amount(row.uncorrected)} {answer.uncorrected_heading}"
            if row.uncorrected
            else ""
        )
        for row in answer.rows
    ]
    _, *checks = answer.checks  # the rows show the losses
    return [
        answer.headline,
        *rows,
        answer.what_to_keep,
        *answer.other_sets,
        *map(_check_line, checks),
        *answer.findings,
    ]


def _origin(summary: Tree) -> str:
    marks = []
    if summary["simulated"]:
        marks.append("SIMULATED data")
    if summary["computed"]:
        marks.append("COMPUTED from spectra")
    return f"{', '.join(marks)}: " if marks else ""


def _pairs_answer(summary: Tree) -> list[str]:
    return [
        pairs_headline(summary),
        *_pair_lines(summary, _MOST_LEADING_PAIRS),
        what_reduced_means(summary),
        *map(_check_line, pair_checks(summary)),
        what_plain_leaves(summary),
    ]


def _sensor_answer(summary: Tree) -> list[str]:
    missed = "" if pairs_lead(summary["target"], summary["config"]) else missed_plumes(summary)
    built = what_a_built_sensor_gets(summary), what_it_needs(summary)
    return [
        sensor_headline(summary),
        _joined(what_to_keep(summary), missed, *built),
        *other_sets(summary),
        *map(_check_line, checks(summary)),
        fewer_bands(summary),
    ]


def _check_line(check: Check) -> str:
    return f"  {_MARKS[check.state]}  {check.verdict}"


def _pair_lines(summary: Tree, most: int) -> list[str]:
    pairs = summary["pairs"]
    if len(pairs) <= most:
        return list(map(_pair_line, pairs))
    worst = max(pairs, key=lambda pair: pair["loss"])
    return [f"Of {len(pairs)} pairs, the largest loss is for {_pair_line(worst)}"]


def _pair_line(pair: Tree) -> str:
    full, reduced, sensor = (pair["accuracy"][model] for model in ("full", "reduced", "sensor"))
    alone = f"; {percent(sensor)} % from those alone" if sensor != reduced else ""
    untested = " (a class untested)" if None in pair["recall"]["sensor"] else ""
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
