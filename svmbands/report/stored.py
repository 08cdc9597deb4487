"""What the report and the console say of the stored model. It imports nothing heavy."""

from typing import Any, NamedTuple

SET_TITLES = {"designed": "Designed filters", "bands": "Chosen bands", "even": "Equal bins"}


class Stored(NamedTuple):
    """The stored model's set, as summary.json has it."""

    size: int
    noun: str  # "band" or "filter"
    own: dict[str, Any] | None  # its entry under `filters`, unless it is the shared bands

    @classmethod
    def of(cls, summary: dict[str, Any]) -> "Stored":
        filters = summary.get("filters", {"stored": "bands"})
        if filters["stored"] == "bands":
            return cls(len(summary["shared"]["kept"]), "band", None)
        own = filters["given"][filters["use"]] if filters["use"] else filters["designed"]
        return cls(len(own["centres"]), "filter", own)


def titled_sets(summary: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The sets under `filters`, ours first."""
    filters = summary.get("filters", {})
    own = [(title, filters[key]) for key, title in SET_TITLES.items() if key in filters]
    return own + list(filters.get("given", {}).items())


def mixtures_sentence(summary: dict[str, Any]) -> str:
    """Empty unless there are gases to mix."""
    mixtures, (count, noun, _) = summary.get("detection", {}).get("mixtures"), Stored.of(summary)
    if not mixtures:
        return ""
    if mixtures["told_from_intruders"]:
        return f"The {count} kept {noun}s tell a mixture from an intruder."
    needed = mixtures["bands_needed"]
    kept = f"One {noun} is" if count == 1 else f"The {count} kept {noun}s are"
    remedy = f"{needed} bands would do" if needed else "no number of these bands would do"
    return f"{kept} too few to tell a mixture from an intruder; {remedy}."
