"""What the jobs found, as a section of the report reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import Assessment, FilterResult, FilterSet, PairResult, SharedResult
from svmbands.core.class_spectra import Reference
from svmbands.core.quantity import Quantity
from svmbands.report.answer.pairs import pairs_lead
from svmbands.report.answer.wording import Wording, wording_for
from svmbands.report.order import Order
from svmbands.report.pair_view import PairView
from svmbands.report.summary_keys import ScoreKeys, score_keys
from svmbands.sources.base import SPECTRUM
from svmbands.storage.work import load
from svmbands.tasks.quantity.details import QuantityDetails
from svmbands.tasks.spectrum.results import RebuiltResult, RebuiltSet


class Results:
    """A job's work files, by the names that its rule gives them.

    Each file is loaded when it is first asked for. In a study of several quantities, the properties
    give the results of the quantity in `column`. If `column` is None, the object stands for the
    whole study, and they give those of the first quantity.
    """

    def __init__(
        self, files: Mapping[str, str | Sequence[str]], settings: Mapping[str, Any]
    ) -> None:
        self.settings = settings
        self.column: int | None = None
        self.files = {key: [each] if isinstance(each, str) else each for key, each in files.items()}
        self._loaded: dict[str, list[Any]] = {}

    def has(self, name: str) -> bool:
        """Return whether the job has any work file under this name."""
        return bool(self.files.get(name))

    def load(self, name: str) -> list[Any]:
        """Return the contents of each work file under this name. An unknown name has no files."""
        if name not in self._loaded:
            self._loaded[name] = list(map(load, self.files.get(name, [])))
        return self._loaded[name]

    @cached_property
    def overview(self) -> DatasetSummary:
        """Return the data of the whole study."""
        overview: DatasetSummary = self.load("overview")[0]
        return overview

    @property
    def has_several(self) -> bool:
        """Return whether these are the results of several quantities together."""
        return self.column is None and len(self.overview.quantities) > 1

    @cached_property
    def parts(self) -> list["Results"]:
        """Return a `Results` for each quantity, or a single one if the study has no quantities."""
        parts = [Results(self.files, self.settings) for _ in self.overview.quantities or [None]]
        for column, part in enumerate(parts):
            part.column, part._loaded = column, self._loaded
        return parts

    @cached_property
    def data(self) -> DatasetSummary:
        """Return the summary of the dataset, narrowed to one quantity if there are several."""
        overview = self.overview
        return overview.of_quantity(self.column or 0) if len(overview.quantities) > 1 else overview

    @cached_property
    def shared(self) -> SharedResult:
        """Return the shared bands' result, with the finished curve if this job has its files."""
        shared: SharedResult = self.load("shared")[0][self.column or 0]
        if not (curves := self.load("curves")):
            return shared
        column, (even,) = self.column or 0, self.load("even")
        return replace(shared, curve=replace(curves[0][column], evenly_spaced=even[column]))

    @property
    def is_unlabelled(self) -> bool:
        """Return whether the bands are to rebuild the spectrum, for want of labels."""
        return self.overview.target == SPECTRUM

    @cached_property
    def rebuilt(self) -> RebuiltResult:
        """Return the result of a study without labels."""
        rebuilt: RebuiltResult = self.load("rebuilt")[0]
        return rebuilt

    @property
    def compared_sets(self) -> Sequence[FilterSet | RebuiltSet]:
        """Return the sets of filters, ours first, if the study has any."""
        if self.is_unlabelled:
            return self.rebuilt.sets
        return self.filters.sets if self.filters else []

    @property
    def shared_if_any(self) -> SharedResult | None:
        """Return the shared bands' result, unless the study or this job has only pairs."""
        return self.shared if self.has("shared") else None

    @cached_property
    def wording(self) -> Wording:
        """Return the words and units in which this study's figures are told."""
        return wording_for(self.data.target, Quantity.of(self.data.classes[0]))

    @cached_property
    def keys(self) -> ScoreKeys:
        """Return how summary.json holds this study's figures."""
        return score_keys(self.data.target, self.settings.get("config", {}))

    @property
    def data_to_draw(self) -> DatasetSummary:
        """Return the data with the mean spectra that figures show.

        For a quantity, the lowest, middle and highest third of its values take the place of
        classes.
        """
        details = None if self.is_unlabelled else self.shared.details
        if not isinstance(details, QuantityDetails):
            return self.data
        names = [self.wording.with_unit(f"{low:.3g} to {high:.3g}") for low, high in details.edges]
        return replace(self.data, classes=names, means=details.thirds)

    @cached_property
    def pairs(self) -> list[PairResult]:
        """Return the result of every pair in this job's files."""
        return [pair for batch in self.load("pairs") for pair in batch]

    @cached_property
    def pair_views(self) -> list[PairView]:
        """Return the pairs as their figures draw them."""
        entries = (self.keys.of_pair(self.data, pair) for pair in self.pairs)
        return [PairView.of(entry, self.data, self.references) for entry in entries]

    @property
    def references(self) -> dict[str, Reference]:
        """Return the reference spectra of those classes in the job's pairs that have one."""
        by_label = self.settings["references"].items()
        return {self.data.classes[label]: each for label, each in by_label if each}

    @property
    def pairs_lead(self) -> bool:
        """Return whether the page opens with the pairs. A job that only draws has no page."""
        return "config" in self.settings and pairs_lead(self.data.target, self.settings["config"])

    @cached_property
    def filters(self) -> FilterResult | None:
        """Return the comparison of the sets of filters, or None if this job has none."""
        return next((each[self.column or 0] for each in self.load("filters")), None)

    @property
    def stored_set(self) -> Assessment:
        """Return the set whose model is stored."""
        return self.filters.stored_set if self.filters else self.shared

    @cached_property
    def order(self) -> Order:
        """Return what goes on the order sheet."""
        if self.is_unlabelled:
            stored_set = self.rebuilt.stored_set
            return Order(stored_set.filters, self.rebuilt.costs, parts=stored_set.parts)
        if not self.has_several:
            return Order.of(self.stored_set)
        spreads = [each.shared.details.spread for each in self.parts]
        return Order.of_several([each.order for each in self.parts], spreads)
