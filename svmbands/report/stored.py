"""What the report and the console say of the stored model. It imports nothing heavy."""

from typing import Any, NamedTuple

from svmbands.core.arrays import Tree

SET_TITLES = {
    "designed": "Designed filters",
    "free": "Free design",
    "bands": "Chosen bands",
    "even": "Equal bins",
}
PARTS_TITLE = "Catalogue parts"  # replaces "Designed filters" for a catalogue's parts
MODEL_TITLES = {
    "full": "SVM, all bands (full)",
    "lda": "LDA, all bands",
    "pls_da": "PLS-DA, all bands",
    "reduced": "Kept bands (reduced)",
    "sensor": "Kept bands alone (sensor)",
}


class StoredSet(NamedTuple):
    """The stored model's set, as summary.json has it."""

    size: int
    noun: str  # "band" or "filter"
    entry: Tree  # under `shared`, or under `filters`
    is_filters: bool  # False if the set is the shared bands
    keeps_every_band: bool = False  # apart from bad and excluded bands

    @classmethod
    def of(cls, summary: Tree) -> "StoredSet":
        """Return the set whose model this study stores."""
        filters = summary.get("filters", {"stored": "bands"})
        if filters["stored"] == "bands":
            size, bands = len(summary["shared"]["kept"]), summary["bands"]
            n_usable = bands["count"] - len(bands["bad"]) - len(bands["excluded"])
            return cls(size, "band", summary["shared"], False, size == n_usable)
        entry = filters["given"][filters["use"]] if filters["use"] else filters["designed"]
        return cls(len(entry["centres"]), "filter", entry, True)

    @property
    def built(self) -> Tree | None:
        """Return the figures of built units, if the config states their errors."""
        return built_units(self.entry)

    @property
    def beats_guessing(self) -> bool:
        """Return whether it clearly beats guessing, with any stated errors."""
        return bool(self.entry["beats_guessing"])


def built_units(entry: Tree) -> Tree | None:
    """Return a set's figures with the sensor's stated errors, or None if none are stated.

    Where a quantity has figures after a calibration transfer, those take precedence.
    """
    built: Tree | None = entry.get("built")
    return built and built | built.get("after_transfer", {})


def titled_sets(summary: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Return the title and the entry of each set under `filters`, with ours first."""
    filters = summary.get("filters", {})
    ours = [(title, filters[key]) for key, title in SET_TITLES.items() if key in filters]
    ours = [(PARTS_TITLE if "parts" in entry else title, entry) for title, entry in ours]
    return ours + list(filters.get("given", {}).items())
