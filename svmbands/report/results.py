"""What the jobs found, as a section of the report reads it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import FilterResult, PairResult, SharedResult
from svmbands.report.order import Order
from svmbands.storage.work import load


class Results:
    """A job's work files by their names in its rule. Each is loaded when it is first asked for."""

    def __init__(
        self, files: Mapping[str, str | Sequence[str]], settings: Mapping[str, Any]
    ) -> None:
        self.settings = settings
        self._files = {
            key: [each] if isinstance(each, str) else each for key, each in files.items()
        }
        self._loaded: dict[str, list[Any]] = {}

    def has(self, name: str) -> bool:
        return bool(self._files.get(name))

    def load(self, name: str) -> list[Any]:
        """What each of those files holds. A name that the job lacks has no files."""
        if name not in self._loaded:
            self._loaded[name] = list(map(load, self._files.get(name, [])))
        return self._loaded[name]

    @cached_property
    def data(self) -> DatasetSummary:
        data: DatasetSummary = self.load("overview")[0]
        return data

    @cached_property
    def shared(self) -> SharedResult:
        shared: SharedResult = self.load("shared")[0]
        return shared

    @cached_property
    def pairs(self) -> list[PairResult]:
        return [pair for batch in self.load("pairs") for pair in batch]

    @cached_property
    def filters(self) -> FilterResult | None:
        return next(iter(self.load("filters")), None)

    @cached_property
    def order(self) -> Order:
        return Order.of(self.shared, self.filters)
