"""The other sections of a quantity's report, in the place of those for classes."""

from matplotlib.figure import Figure

from svmbands.core.arrays import Tree
from svmbands.core.names import rounded
from svmbands.core.notice import Notice
from svmbands.report.answer.quantity import QuantityWords
from svmbands.report.figures.quantity import splits_figure, values_figure
from svmbands.report.order import set_title
from svmbands.report.section import Drawings
from svmbands.report.sections.checks import ChecksSection, warnings_by_code
from svmbands.report.sections.data import DataSection
from svmbands.report.sections.filter_sets import design_beaten, set_summary, sets_summary
from svmbands.report.sections.masks import MasksSection
from svmbands.report.sections.methods import MethodsSection
from svmbands.report.sections.quantity import QuantitySection, calibration_summary
from svmbands.report.sections.repeats import repeats_table, spread_summary
from svmbands.report.sections.scene_map import SceneMapSection
from svmbands.sensor.heads.quantity.head import OUTSIDE
from svmbands.tasks.quantity.results import CalibratedSplit


class QuantityChecksSection(ChecksSection):
    def context(self, summary: Tree) -> Tree:
        words = QuantityWords(summary)
        return {"checks": words.checks, "findings": words.findings} | warnings_by_code(summary)


class QuantityFiltersSection(QuantitySection):
    name = "quantity_filters"
    title = "Filters"
    is_folded = False

    def is_present(self) -> bool:
        return self.results.has("filters")

    def summary(self) -> Tree:
        result, config = self.results.sets, self.results.settings["config"]
        assert result is not None
        entries = [
            set_summary(self.data.bands, own.model.filters, difference, own.costs)
            | calibration_summary(own, config)
            for own, difference in zip(result.sets, result.differences, strict=True)
        ]
        return sets_summary(self.data.bands, result, entries)

    def notices(self) -> list[Notice]:
        result = self.results.sets
        assert result is not None
        notices = list(result.notices)
        for own, difference in zip(result.sets, result.differences, strict=True):
            if result.sets[0].name == "designed" and difference and difference.interval[1] < 0:
                gain = self.results.quantity.with_unit(rounded(-difference.value))
                notices.append(design_beaten(set_title(own), gain))
        return notices


class QuantityMasksSection(MasksSection):
    name = "quantity_masks"

    def tables(self) -> dict[str, str]:
        return {}


class QuantityMapSection(SceneMapSection):
    def figures(self) -> Drawings:
        return {"map": self._figure}

    def _figure(self) -> Figure:
        scene = self.results.load("scene")[0]
        maps = dict(zip(("Measured", "Predicted"), scene.values, strict=True))
        outside = scene.predicted == OUTSIDE
        return values_figure(self.data.note, self.data.classes[0], maps, scene.step, outside)


class QuantityRepeatsSection(QuantitySection):
    name = "repeats"
    title = "Other splits"

    def is_present(self) -> bool:
        return self.results.has("repeats")

    def summary(self) -> Tree:
        kept = [each.kept for each in self._splits]
        return {"repeats": {"rmse": self._rmse} | spread_summary(self.data.bands, kept, self._rmse)}

    def tables(self) -> dict[str, str]:
        return {"repeats": repeats_table(self.data, self._rmse, [s.kept + 1 for s in self._splits])}

    def figures(self) -> Drawings:
        return {"repeats": lambda: splits_figure(self.data, self.results.quantity, self._rmse)}

    @property
    def _splits(self) -> list[CalibratedSplit]:
        result = self.results.kept
        own = CalibratedSplit(result.kept, result.best_full.rmse, result.sensor.errors.rmse)
        return [own, *(each for batch in self.results.load("repeats") for each in batch)]

    @property
    def _rmse(self) -> dict[str, list[float]]:
        return {key: [getattr(s, key) for s in self._splits] for key in ("best_full", "sensor")}


class QuantityDataSection(QuantitySection, DataSection):
    name = "quantity_data"

    def summary(self) -> Tree:
        keys, result = super().summary(), self.results.kept
        (counts,) = keys.pop("classes").values()
        name, unit = self.results.quantity
        values = {"range": result.edges.ravel()[[0, -1]], "spread": result.spread}
        return keys | {"quantity": {"name": name, "unit": unit} | counts | values}


class QuantityMethodsSection(MethodsSection):
    name = "quantity_methods"
