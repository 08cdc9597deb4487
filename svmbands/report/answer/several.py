"""The answer for several quantities: the bands that they share, and each one's error."""

from typing import NamedTuple

from svmbands.core.arrays import Tree
from svmbands.report.answer.built import what_it_needs
from svmbands.report.answer.checks import Check, loss_check, precision_check, stability_check
from svmbands.report.answer.headline import folds_sentence, what_to_keep
from svmbands.report.answer.number_text import bands_on_offer, listed
from svmbands.report.answer.other_sets import comparisons, filters_in_words
from svmbands.report.answer.wording import Wording, wording_of
from svmbands.report.several_keys import summaries_alone
from svmbands.report.stored import StoredSet, titled_sets

_MOST_NAMED = 5  # quantities in the headline
_WORST_FIRST = ("failed", "undecided", "passed")


class QuantityRow(NamedTuple):
    """One line of the answer's table. Its errors are in the quantity's unit."""

    name: str
    words: Wording
    rmse: float  # of the stored model, with any stated errors
    interval: list[float]
    best_full: float
    pls: float
    summary: Tree  # of this quantity alone
    uncorrected: float | None  # the error of a built sensor that nothing has corrected

    @property
    def loss(self) -> Check:
        """Return the check that the loss against all bands is small."""
        return loss_check(self.summary)

    @property
    def ratio(self) -> float:
        """Return the error divided by that of the best model on all bands."""
        return self.rmse / self.best_full if self.best_full else 1.0


class SeveralAnswer:
    """The sentences, the table and the checks for several quantities, from summary.json."""

    def __init__(self, summary: Tree) -> None:
        self._alone = summaries_alone(summary)
        self._stored = {name: StoredSet.of(each) for name, each in self._alone.items()}
        self._at_chance = [name for name, each in self._stored.items() if not each.beats_guessing]
        # Sentences about the bands need one quantity's summary. Prefer one that beats guessing.
        name = min(self._alone, key=lambda each: each in self._at_chance)
        self._set, alone = self._stored[name], self._alone[name]
        regions = summary["shared"].get("regions")  # which the early answer does not have yet
        self._joint = alone | {"shared": alone["shared"] | {"regions": regions}}

    @property
    def rows(self) -> list[QuantityRow]:
        """Return each quantity's error beside that of all bands."""
        rows = []
        for name, summary in self._alone.items():
            words, errors = wording_of(summary), summary["shared"]["rmse"]
            stated = words.stated(self._stored[name].entry)
            uncorrected = self._uncorrected(self._stored[name])[1]
            all_bands = errors["best_full"], errors["pls"]
            rows.append(QuantityRow(name, words, *stated, *all_bands, summary, uncorrected))
        return rows

    @property
    def uncorrected_heading(self) -> str:
        """Return what the rows' `uncorrected` errors stand for, if they have any."""
        return self._uncorrected(self._set)[0]

    def _uncorrected(self, stored: StoredSet) -> tuple[str, float | None]:
        if "after_transfer" in (stored.built or {}):
            return "without a transfer", stored.entry["built"]["rmse"]
        if "filters" in self._joint and (with_gains := stored.entry.get("with_gain_error")):
            return f"with gains {100 * with_gains['gain_error']:g} % off", with_gains["rmse"]
        return "", None

    @property
    def headline(self) -> str:
        """Return what is kept, and the range of its errors relative to those of all bands."""
        stored, names = self._set, list(self._alone)
        kept = f"{stored.size} of {bands_on_offer(self._joint)}"
        kept = filters_in_words(stored.entry) if stored.is_filters else kept
        ratios = sorted(row.ratio for row in self.rows)
        sentences = (
            f"{kept} measure{'s' * (stored.size == 1)} "
            f"{listed(names) if len(names) <= _MOST_NAMED else f'{len(names)} properties'}"
            f"{' in a built sensor' if stored.built else ''}, with {ratios[0]:.2f} to "
            f"{ratios[-1]:.2f} times the error of all bands."
        )
        if self._at_chance:
            sentences += (
                f" For {listed(self._at_chance)}, that is not clearly better than guessing."
            )
        return sentences

    @property
    def what_to_keep(self) -> str:
        """Return the bands or filters, in a sentence."""
        return what_to_keep(self._joint)

    @property
    def other_sets(self) -> list[str]:
        """Return sentences that compare the sets of filters, by the range of their errors."""
        if "filters" not in self._joint:
            return []
        joint = self._joint["filters"]
        ratios = {}  # by the identity of each set's entry, since a given set may have any name
        for place, (_, entry) in enumerate(titled_sets(self._joint)):
            ratios[id(entry)] = [
                row.words.stated(titled_sets(alone)[place][1])[0] / (row.best_full or 1)
                for row, alone in zip(self.rows, self._alone.values(), strict=True)
            ]
        return comparisons(
            joint,
            lambda entry: (
                f"{min(ratios[id(entry)]):.2f} to {max(ratios[id(entry)]):.2f} times "
                "the error of all bands"
            ),
        )

    @property
    def checks(self) -> list[Check]:
        """Return the worst quantity's checks of loss and test size, and that of stability."""
        found, names = [], [row.name for row in sorted(self.rows, key=lambda row: -row.ratio)]
        for check, if_passed in ((loss_check, "Small losses"), (precision_check, "Large test")):
            by_name = {name: check(self._alone[name]) for name in names}
            name = min(by_name, key=lambda each: _WORST_FIRST.index(by_name[each].state))
            worst = by_name[name]
            verdict = if_passed if worst.state == "passed" else f"{name}: {worst.verdict}"
            found.append(worst._replace(verdict=verdict))
        return [*found, stability_check(self._joint)]

    @property
    def findings(self) -> list[str]:
        """Return what a built sensor needs for all quantities, and how they were tested."""
        served = [each.entry for each in self._stored.values() if each.beats_guessing]
        needs = {
            key: strictest((entry["needs"][key] for entry in served), default=0)
            for key, strictest in (("snr", max), ("gain_error", min), ("centre_error", min))
        }
        sentences = []
        if "after_transfer" in (self._set.built or {}):
            sentences.append(
                "The errors are those after 'svmbands transfer' with five known samples on each "
                "unit."
            )
        if "filters" in self._joint:
            sentences.append("Once the sensor is built, train again on its own readings.")
        sentences += [what_it_needs(self._joint, needs), folds_sentence(self._joint)]
        return list(filter(None, sentences))
