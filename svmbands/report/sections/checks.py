"""Whether to trust the answer: the checks, and all warnings."""

from collections import defaultdict

from svmbands.core.arrays import Tree
from svmbands.report.answer.headline import checks, other_findings
from svmbands.report.section import Section


class ChecksSection(Section):
    name = "checks"
    title = "Checks"
    is_folded = False

    def context(self, summary: Tree) -> Tree:
        by_code = defaultdict(list)
        for warning in summary["warnings"]:
            by_code[warning["code"]].append(warning["message"])
        return {"checks": checks(summary), "findings": other_findings(summary), "by_code": by_code}
