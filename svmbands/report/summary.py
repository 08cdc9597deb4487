"""summary.json, from the keys of all sections."""

import json
from typing import TYPE_CHECKING, Any

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.arrays import Tree
from svmbands.report.several_keys import quantity_entry

if TYPE_CHECKING:  # it imports matplotlib, which the early answer does not wait for
    from svmbands.report.section import Section

FORMAT = 1


def summarise(data: DatasetSummary, sections: list["Section"]) -> Tree:
    """Return the contents of summary.json, merged from the keys of all sections.

    The warnings about the data come first, since they explain the others.
    """
    summary: Tree = {"format": FORMAT}
    notices = list(data.provenance.notices)
    for section in sections:
        _merge(summary, section.summary())
        notices += section.notices()
    if "quantity" in summary and _lists_its_quantity(summary["config"]):
        summary["quantities"] = {summary["quantity"]["name"]: quantity_entry(summary)}
    summary["warnings"] = [{"code": each.code, "message": each.message} for each in notices]
    return as_read_back(summary)


def as_read_back(summary: Tree) -> Tree:
    """Return the summary in the plain lists and numbers that its file gives."""
    return dict(json.loads(summary_text(summary)))


def _lists_its_quantity(config: Tree) -> bool:
    """Return whether the config gives its only quantity as a list of one.

    Such a study also gets the `quantities` key, so that a program that reads the summary need not
    treat a list of one as a special case.
    """
    section = config.get("table") or config.get("specimens", {}).get("sheet") or {}
    return isinstance(section.get("value"), list) and len(section["value"]) == 1


def _merge(tree: Tree, more: Tree) -> None:
    for key, value in more.items():
        if key in tree:
            _merge(tree[key], value)
        else:
            tree[key] = value


def summary_text(summary: dict[str, Any]) -> str:
    """Return the summary as JSON text, with arrays as lists. NaN raises a ValueError."""
    return json.dumps(summary, indent=1, allow_nan=False, default=lambda a: a.tolist()) + "\n"
