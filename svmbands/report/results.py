"""What the jobs found, as a section of the report reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import FilterResult, KeptBands, PairResult, SharedResult
from svmbands.core.quantity import Quantity
from svmbands.report.order import Order, set_title
from svmbands.storage.work import load
from svmbands.tasks.quantity.results import CalibratedSets, Calibration, QuantityResult


class Results:
    """A job's work files by their names in its rule. Each is loaded when it is first asked for."""

    def __init__(
        self, files: Mapping[str, str | Sequence[str]], settings: Mapping[str, Any]
    ) -> None:
        self.settings = settings
        self.files = {key: [each] if isinstance(each, str) else each for key, each in files.items()}
        self._loaded: dict[str, list[Any]] = {}

    def has(self, name: str) -> bool:
        return bool(self.files.get(name))

    def load(self, name: str) -> list[Any]:
        """What each of those files holds. A name that the job lacks has no files."""
        if name not in self._loaded:
            self._loaded[name] = list(map(load, self.files.get(name, [])))
        return self._loaded[name]

    @cached_property
    def data(self) -> DatasetSummary:
        data: DatasetSummary = self.load("overview")[0]
        return data

    @cached_property
    def shared(self) -> SharedResult:
        shared: SharedResult = self.load("shared")[0]
        return shared

    @property
    def kept(self) -> KeptBands:
        """What every task's result tells of its bands."""
        return self.shared

    @property
    def tolerance(self) -> float:
        """In the unit of the bands' costs."""
        return float(self.settings["config"]["bands"]["tolerance"])

    @property
    def drawn(self) -> DatasetSummary:
        """With the mean spectra that figures show."""
        return self.data

    @cached_property
    def pairs(self) -> list[PairResult]:
        return [pair for batch in self.load("pairs") for pair in batch]

    @cached_property
    def filters(self) -> FilterResult | None:
        return next(iter(self.load("filters")), None)

    @cached_property
    def order(self) -> Order:
        return Order.of(self.shared, self.filters)


class QuantityResults(Results):
    """The same files hold other results."""

    @cached_property
    def quantity(self) -> Quantity:
        return Quantity.of(self.data.classes[0])

    @cached_property
    def kept(self) -> QuantityResult:
        result: QuantityResult = self.load("shared")[0]
        return result

    @property
    def tolerance(self) -> float:
        return super().tolerance * self.kept.spread

    @property
    def drawn(self) -> DatasetSummary:
        names = [self.quantity.with_unit(f"{a:.3g} to {b:.3g}") for a, b in self.kept.edges]
        return replace(self.data, classes=names, means=self.kept.thirds)

    @cached_property
    def sets(self) -> CalibratedSets | None:
        return next(iter(self.load("filters")), None)

    @property
    def stored(self) -> Calibration:
        return self.sets.stored if self.sets else self.kept.sensor

    @cached_property
    def order(self) -> Order:
        own = self.stored
        return Order(set_title(own), own.model.filters, own.costs, [], own.needs, own.backdrop)
