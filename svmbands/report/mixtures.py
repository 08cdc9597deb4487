"""What the report and the console say of mixtures."""

from typing import Any


def mixtures_sentence(summary: dict[str, Any]) -> str:
    """Empty unless there are gases to mix."""
    mixtures, count = summary.get("detection", {}).get("mixtures"), len(summary["shared"]["kept"])
    if not mixtures:
        return ""
    if mixtures["told_from_intruders"]:
        return f"The {count} kept bands tell a mixture from an intruder."
    needed = mixtures["bands_needed"]
    kept = "One band is" if count == 1 else f"The {count} kept bands are"
    remedy = f"{needed} would do" if needed else "no number of these bands would do"
    return f"{kept} too few to tell a mixture from an intruder; {remedy}."
