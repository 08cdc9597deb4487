"""summary.json, from the keys of all sections."""

import json
from typing import Any

from svmbands.analysis.dataset import DatasetSummary
from svmbands.core.arrays import Tree
from svmbands.report.section import Section

FORMAT = 1


def summarise(data: DatasetSummary, sections: list[Section]) -> Tree:
    """The warnings about the data come first, since they explain the others."""
    summary: Tree = {"format": FORMAT}
    notices = list(data.provenance.notices)
    for section in sections:
        _merge(summary, section.summary())
        notices += section.notices()
    summary["warnings"] = [{"code": each.code, "message": each.message} for each in notices]
    return dict(json.loads(summary_text(summary)))


def _merge(tree: Tree, more: Tree) -> None:
    for key, value in more.items():
        if key in tree:
            _merge(tree[key], value)
        else:
            tree[key] = value


def summary_text(summary: dict[str, Any]) -> str:
    return json.dumps(summary, indent=1, allow_nan=False, default=lambda a: a.tolist()) + "\n"
