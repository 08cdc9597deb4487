"""What the report and the console say of the stored model. It imports nothing heavy."""

from typing import Any, NamedTuple

SET_TITLES = {"designed": "Designed filters", "bands": "Chosen bands", "even": "Equal bins"}
MODEL_TITLES = {
    "full": "Full",
    "reduced": "Reduced",
    "sensor": "Sensor",
    "l2_linear": "L2 linear, all bands",
    "l2_rbf": "L2 RBF, all bands",
    "lda": "LDA, all bands",
    "pls_da": "PLS-DA, all bands",
}
KIND_TITLES = {"linear": "linear SVM", "rbf": "RBF SVM", "lda": "LDA", "pls_da": "PLS-DA"}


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


def laboratory_sentences(summary: dict[str, Any]) -> list[str]:
    """What the shared bands lose, and how they do by specimen and on other splits."""
    shared = summary["shared"]
    best = summary["shared"]["best_full"]
    repeats = summary.get("repeats")
    sign, verb = (1, "lose") if best["loss"] >= 0 else (-1, "gain")
    low, high = (f"{100 * end:z.1f}" for end in sorted(sign * e for e in best["loss_interval"]))
    sentences = [
        f"Against the best model on all bands ({KIND_TITLES[best['kind']]}, "
        f"{100 * best['accuracy']:.1f} %), the shared bands {verb} "
        f"{100 * abs(best['loss']):.1f} points (95 % interval: {low} to {high})."
    ]
    count = shared.get("test_specimens", 0)
    if 0 < count < sum(own["test"] for own in summary["classes"].values()):
        right = (round(count * shared["specimen_accuracy"][key]) for key in ("sensor", "best_full"))
        sentences.append(
            f"With one decision a specimen, they get {next(right)} of {count} right, and all "
            f"bands {next(right)}."
        )
    if repeats:
        sensor, full = (
            f"{100 * repeats['mean'][key]:.1f} ± {100 * repeats['spread'][key]:.1f} %"
            for key in ("sensor", "best_full")
        )
        counts = sorted(map(len, repeats["kept"]))
        sizes = " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]])))
        sentences.append(
            f"Over {repeats['count']} splits, {sizes} band(s) give {sensor}, and all bands {full} "
            "(mean ± standard deviation)."
        )
    return sentences


def printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in name)
