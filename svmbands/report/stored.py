"""What the report and the console say of the stored model. It imports nothing heavy."""

from typing import Any, NamedTuple

SET_TITLES = {"designed": "Designed filters", "bands": "Chosen bands", "even": "Equal bins"}
MODEL_TITLES = {
    "full": "SVM, all bands (full)",
    "lda": "LDA, all bands",
    "pls_da": "PLS-DA, all bands",
    "reduced": "Kept bands, preprocessed with all (reduced)",
    "sensor": "Kept bands alone (sensor)",
}
KIND_TITLES = {"linear": "a linear L1 SVM", "rbf": "an RBF SVM", "lda": "LDA", "pls_da": "PLS-DA"}


class Stored(NamedTuple):
    """The stored model's set, as summary.json has it."""

    size: int
    noun: str  # "band" or "filter"
    own: dict[str, Any] | None  # its entry under `filters`, unless it is the shared bands
    accuracy: float
    interval: list[float]
    needs: dict[str, float]
    built: dict[str, Any] | None  # if errors are stated; the accuracy is then that of built units
    unknown: dict[str, float] | None

    @classmethod
    def of(cls, summary: dict[str, Any]) -> "Stored":
        filters = summary.get("filters", {"stored": "bands"})
        own, entry = None, summary["shared"]
        size, scores = (
            len(entry["kept"]),
            (entry["accuracy"]["sensor"], entry["interval"]["sensor"]),
        )
        if filters["stored"] != "bands":
            own = entry = (
                filters["given"][filters["use"]] if filters["use"] else filters["designed"]
            )
            size, scores = len(own["centres"]), (own["accuracy"], own["interval"])
        if built := entry.get("built"):
            scores = built["accuracy"], built["interval"]
        noun = "filter" if own else "band"
        return cls(size, noun, own, *scores, entry["needs"], built, entry.get("unknown"))


def titled_sets(summary: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The sets under `filters`, ours first."""
    filters = summary.get("filters", {})
    own = [(title, filters[key]) for key, title in SET_TITLES.items() if key in filters]
    return own + list(filters.get("given", {}).items())
