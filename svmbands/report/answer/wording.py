"""The words and units in which an accuracy, or a quantity's error, is told.

The console needs these too, so they go by summary.json alone, and import nothing heavy.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

from svmbands.core.arrays import Tree
from svmbands.core.names import rounded
from svmbands.core.quantity import Quantity
from svmbands.report.answer.number_text import listed, percent
from svmbands.report.stored import built_units

_MOST_NAMES = 4  # of classes in the headline
_SMALL_LOSS = 0.01  # a loss of accuracy that counts as small
_SMALL_RISE = 0.1  # a rise that counts as small, as a share of the RMSE on all bands
_NARROW_ACCURACY = 0.05  # how far a narrow interval may reach to either side
_NARROW_RMSE = 0.25  # the half-width of a narrow interval, as a share of the RMSE


class Wording(ABC):
    """The words and units in which one kind of target's results are told.

    A *figure* is an accuracy or an RMSE, and a *cost* is by how much one figure is worse than
    another.
    """

    key: ClassVar[str]  # the figure's key in summary.json
    noun: ClassVar[str]  # its name in a plain sentence
    test_measure: ClassVar[str]  # its name on test data
    measure: ClassVar[str]  # its name on an axis
    curve_measure: ClassVar[str]  # what the cross-validation goes by
    spectra_caption: ClassVar[str]
    guess: ClassVar[str]  # what a model without bands would guess
    truth: ClassVar[str]  # what the user gave for each sample
    rejected: ClassVar[str]  # what a stored model calls a strange spectrum
    bearable: ClassVar[str]  # what one error of a built sensor may cost
    against_pls: ClassVar[str] = ""  # a model on all bands that is always shown beside the best
    axis_scale: ClassVar[float] = 1
    kinds: ClassVar[dict[str, str]]  # the models' names
    unit: str
    cost_unit: str
    cost_heading: str  # for what is lost without a band

    def with_unit(self, text: str) -> str:
        """Return a figure's text with its unit."""
        return f"{text} {self.unit}".rstrip()

    def label(self, words: str) -> str:
        """Return a heading for an axis or a column of figures."""
        return f"{words} ({self.unit})" if self.unit else words

    def amount(self, value: float) -> str:
        """Return a figure with its unit, such as "99.5 %" or "0.42 g/l"."""
        return self.with_unit(self.number(value))

    def stated(self, entry: Tree) -> tuple[float, list[float]]:
        """Return a set's figure and interval, with the sensor's errors if any are stated."""
        if built := built_units(entry):
            return built[self.key], built["interval"]
        return self.recorded(entry)

    @abstractmethod
    def number(self, value: float) -> str:
        """Return a figure without its unit."""

    @abstractmethod
    def cost(self, value: float) -> str:
        """Return a cost without its unit."""

    @abstractmethod
    def cost_with_unit(self, value: float) -> str:
        """Return a cost with its unit, such as "0.5 points"."""

    @abstractmethod
    def recorded(self, entry: Tree) -> tuple[float, list[float]]:
        """Return the figure and interval of a set's sensor, on the data as they were recorded."""

    @abstractmethod
    def best_full(self, shared: Tree) -> float:
        """Return the figure of the best model on all bands."""

    @abstractmethod
    def spectra(self, summary: Tree, side: str) -> int:
        """Return how many spectra are counted under "training", "test" or "gap"."""

    @abstractmethod
    def claim(self, summary: Tree, goal: str, value: float, *, is_plural: bool) -> str:
        """Return what the bands achieve, for the headline.

        `goal` is the phrase for a study of one gas, and is otherwise empty.
        """

    def on_all_bands(self, shared: Tree) -> str:
        """Return what all bands give, for the headline."""
        return self.amount(self.best_full(shared))

    @abstractmethod
    def tolerance(self, summary: Tree) -> str:
        """Return `bands.tolerance` in words."""

    @abstractmethod
    def small_loss(self, summary: Tree) -> float:
        """Return the greatest loss against all bands that passes the check."""

    @abstractmethod
    def loss_verdict(self, ours: float, all_bands: float) -> str:
        """Return the loss against all bands in a few words, or nothing if there is none."""

    @abstractmethod
    def precision(self, value: float, low: float, high: float) -> tuple[str, bool]:
        """Return how far an interval reaches, in words, and whether that is narrow."""

    @abstractmethod
    def axis_limits(self, least: float, most: float) -> tuple[float, float]:
        """Return the ends of an axis that shows such figures, as scaled for it."""


class _AccuracyWording(Wording):
    key = noun = test_measure = measure = "accuracy"
    curve_measure = "balanced accuracy"
    spectra_caption = "The classes' mean spectra"
    guess, truth, rejected = "the class", "labels", "unknown"
    bearable = "costs at most two points of accuracy"
    axis_scale = 100
    kinds: ClassVar = {
        "linear": "a linear L1 SVM",
        "rbf": "an RBF SVM",
        "lda": "LDA",
        "pls_da": "PLS-DA",
    }
    unit, cost_unit, cost_heading = "%", "points", "Points lost without it"

    def number(self, value: float) -> str:
        """Return an accuracy in per cent."""
        return percent(value)

    def cost(self, value: float) -> str:
        """Return a loss of accuracy in percentage points, to one decimal."""
        return f"{100 * value:z.1f}"

    def cost_with_unit(self, value: float) -> str:
        """Return a loss of accuracy followed by "points"."""
        return f"{self.cost(value)} points"

    def recorded(self, entry: Tree) -> tuple[float, list[float]]:
        """Return the sensor's accuracy and interval, from the shared bands or a set of filters."""
        if isinstance(entry["accuracy"], dict):
            return entry["accuracy"]["sensor"], entry["interval"]["sensor"]
        return entry["accuracy"], entry["interval"]

    def best_full(self, shared: Tree) -> float:
        """Return the accuracy of the best model on all bands."""
        return float(shared["best_full"]["accuracy"])

    def spectra(self, summary: Tree, side: str) -> int:
        """Return the number of spectra on this side of the split, summed over the classes."""
        return int(sum(counts[side] for counts in summary["classes"].values()))

    def claim(self, summary: Tree, goal: str, value: float, *, is_plural: bool) -> str:
        """Return a phrase such as "tell A and B apart with 99.5 % accuracy"."""
        classes = list(summary["classes"])
        names = listed(classes) if len(classes) <= _MOST_NAMES else f"{len(classes)} classes"
        verb = "tell" if is_plural else "tells"
        return f"{verb} {goal or f'{names} apart'} with {self.amount(value)} accuracy"

    def tolerance(self, summary: Tree) -> str:
        """Return `bands.tolerance` in percentage points."""
        return f"{100 * summary['config']['bands']['tolerance']:g} points"

    def small_loss(self, summary: Tree) -> float:
        """Return one point of accuracy, or `bands.tolerance` if that is larger."""
        return float(max(_SMALL_LOSS, summary["config"]["bands"]["tolerance"]))

    def loss_verdict(self, ours: float, all_bands: float) -> str:
        """Return the points that are lost, or an empty string if the rounded figures show none."""
        points = float(percent(all_bands)) - float(percent(ours))  # as the headline shows them
        return f"{points:.{1 if points >= 0.05 else 2}f} points lost" if points > 0 else ""

    def precision(self, value: float, low: float, high: float) -> tuple[str, bool]:
        """Return the interval in words, and whether it stays within five points of the figure."""
        reach = max(value - low, high - value)
        if reach > _NARROW_ACCURACY:  # a wide interval is seldom symmetric
            return f"{100 * low:.0f} to {100 * high:.0f} %", False
        return f"±{100 * reach:.1f} points", True

    def axis_limits(self, least: float, most: float) -> tuple[float, float]:
        """Return limits in per cent, from below both `least` and 95 to just above 100."""
        return min(least, 95) - 1, 100.5


class _RmseWording(Wording):
    key, noun, test_measure = "rmse", "error", "RMSEP"
    measure = curve_measure = "RMSE"
    spectra_caption = "The mean spectra of low, middle and high values"
    guess, truth, rejected = "the mean value", "values", "outside"
    bearable = "raises the RMSEP by at most a tenth"
    against_pls = "PLS"
    kinds: ClassVar = {
        "linear": "a linear model",
        "curved": "kernel ridge regression",
        "pls": "PLS",
    }

    def __init__(self, quantity: Quantity) -> None:
        self._name, self.unit = quantity
        self.cost_unit = self.unit or f"the unit of {self._name}"
        self.cost_heading = self.label("Rise of the RMSE without it")

    def number(self, value: float) -> str:
        """Return an error to three significant digits."""
        return rounded(value)

    def cost(self, value: float) -> str:
        """Return a rise of the error to three significant digits."""
        return rounded(value)

    def cost_with_unit(self, value: float) -> str:
        """Return a rise of the error with the quantity's unit."""
        return self.amount(value)

    def recorded(self, entry: Tree) -> tuple[float, list[float]]:
        """Return the sensor's RMSEP (root mean square error of prediction) and its interval."""
        return entry["rmse"]["sensor"], entry["rmse_interval"]["sensor"]

    def best_full(self, shared: Tree) -> float:
        """Return the RMSEP of the best model on all bands."""
        return float(shared["rmse"]["best_full"])

    def spectra(self, summary: Tree, side: str) -> int:
        """Return the number of the quantity's spectra on this side of the split."""
        return int(summary["quantity"][side])

    def claim(self, summary: Tree, goal: str, value: float, *, is_plural: bool) -> str:
        """Return a phrase such as "measure fat with an error (RMSEP) of 0.42 %"."""
        verb = "measure" if is_plural else "measures"
        return f"{verb} {self._name} with an error (RMSEP) of {self.amount(value)}"

    def on_all_bands(self, shared: Tree) -> str:
        """Return the errors of the best model and of PLS, or only of PLS if they read the same."""
        best = self.amount(shared["rmse"]["best_full"])
        pls = self.amount(shared["rmse"]["pls"])
        if best == pls:
            return f"{pls} by PLS"
        # Cross-validation chooses the best, which may yet lose to PLS in the test.
        is_lower = shared["rmse"]["best_full"] < shared["rmse"]["pls"]
        return f"{best}{' at best' if is_lower else ''}, and {pls} by PLS"

    def tolerance(self, summary: Tree) -> str:
        """Return `bands.tolerance` as a percentage of the values' spread."""
        return f"{100 * summary['config']['bands']['tolerance']:g} % of the values' spread"

    def small_loss(self, summary: Tree) -> float:
        """Return a tenth of the error on all bands, or `bands.tolerance` × spread if larger."""
        tolerance = summary["config"]["bands"]["tolerance"] * summary["quantity"]["spread"]
        return float(max(_SMALL_RISE * self.best_full(summary["shared"]), tolerance))

    def loss_verdict(self, ours: float, all_bands: float) -> str:
        """Return how the error rises, or an empty string if the rounded figures show no rise."""
        if ours <= all_bands or rounded(ours) == rounded(all_bands):
            return ""
        return f"Error rises from {rounded(all_bands)} to {self.amount(ours)}"

    def precision(self, value: float, low: float, high: float) -> tuple[str, bool]:
        """Return the half-width as a share of the RMSEP, and whether that is at most a quarter."""
        reach = (high - low) / 2 / (value or 1)
        return f"RMSEP ±{100 * reach:.0f} %", reach <= _NARROW_RMSE

    def axis_limits(self, least: float, most: float) -> tuple[float, float]:
        """Return limits from zero to just above the largest error."""
        return 0, 1.05 * most or 1


def wording_for(target: str, quantity: Quantity) -> Wording:
    """Return the wording of this target. Only a quantity has a use for its name and unit."""
    return _RmseWording(quantity) if target in ("quantity", "spectrum") else _AccuracyWording()


def wording_of(summary: Tree) -> Wording:
    """Return the wording of the study that this summary.json describes."""
    quantity = summary.get("quantity", {"name": "", "unit": ""})
    return wording_for(summary["target"], Quantity(quantity["name"], quantity["unit"]))
