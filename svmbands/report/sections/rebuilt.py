"""The answer of a study without labels: how well a few bands rebuild the whole spectrum."""

import numpy as np

from svmbands.core.arrays import Tree
from svmbands.core.notice import Notice
from svmbands.report.answer.rebuilt import rebuilt_answer
from svmbands.report.figures.rebuilt import error_map_figure, examples_figure, rebuilt_curve_figure
from svmbands.report.filter_keys import passband_keys, sets_keys
from svmbands.report.section import Drawings, Section
from svmbands.report.sections.answer import spectra_overview
from svmbands.report.sections.bands import stability_figure
from svmbands.report.sections.checks import by_code
from svmbands.report.summary_keys import stability_keys
from svmbands.report.tables import band_cells, marked_csv
from svmbands.tasks.spectrum.results import RebuiltSet


class RebuiltSection(Section):
    """The section that gives the answer of a study without labels."""

    name = "rebuilt"
    title = "Answer"
    is_folded = False

    def is_present(self) -> bool:
        """Return whether there is a result on rebuilding the spectrum."""
        return self.results.has("rebuilt")

    def summary(self) -> Tree:
        """Return the kept bands and their errors, the steps, and any sets of filters."""
        result, curve = self.results.rebuilt, self.results.rebuilt.curve
        even = result.evenly_spaced
        shared = {
            "kept": result.bands.filters.support + 1,
            "rmse": result.bands.rmse.value,
            "rmse_interval": result.bands.rmse.interval,
            "evenly_spaced": {"kept": even.filters.support + 1} | _figures(even),
            "noise": float(np.sqrt(np.mean(result.noise**2))),
            "spread": result.spread,
            "stability": stability_keys(result.stability),
            "curve": {
                "counts": curve.counts,
                "kept": [each.support + 1 for each in curve.filters],
                "chosen": curve.chosen,
                "evenly_spaced": curve.evenly_spaced,
            },
        }
        keys: Tree = {
            "shared": shared,
            "pairs": [],
            "steps": [step.name for step in self.data.steps.loading],
        }
        if result.sets:
            entries = [
                passband_keys(self.data.bands, each) | _figures(each) for each in result.sets
            ]
            entries[0] |= {"difference": None, "difference_interval": None}
            keys["filters"] = sets_keys(self.data.bands, result.sets, result.stored_set, entries)
        return keys

    def notices(self) -> list[Notice]:
        """Return the warnings that came with the result."""
        return self.results.rebuilt.notices

    def tables(self) -> dict[str, str]:
        """Return the table of each used band's error, beside that of even spacing and the noise."""
        result = self.results.rebuilt
        columns = result.stored_set.by_band, result.evenly_spaced.by_band, result.noise
        rows = [
            [*band_cells(self.data, band), *figures]
            for band, *figures in zip(self.data.provenance.used.tolist(), *columns, strict=True)
        ]
        header = "band centre unit rmse rmse_evenly_spaced noise"
        return {"rebuilt": marked_csv(self.data, header, rows)}

    def figures(self) -> Drawings:
        """Return the drawings of the spectra, curve, examples, stability and map of errors."""
        data, results, result = self.data, self.results, self.results.rebuilt
        return {
            "spectra": lambda: spectra_overview(data, results.order),
            "curve": lambda: rebuilt_curve_figure(data, result),
            "rebuilt": lambda: examples_figure(data, result),
            "stability": lambda: stability_figure(
                data, result.stability, result.bands.filters.support
            ),
            "map": lambda: error_map_figure(data, results.load("scene")[0]),
        }

    def context(self, summary: Tree) -> Tree:
        """Return the answer's sentences, the warnings, the steps, and whether there is a map."""
        return {
            "sentences": rebuilt_answer(summary),
            "by_code": by_code(summary),
            "has_map": self.results.has("scene"),
            "step_sentences": [step.sentence for step in self.data.steps.loading],
        }


def _figures(rebuilt: RebuiltSet) -> Tree:
    shifted = rebuilt.rmse_with_tolerance
    return {
        "rmse": rebuilt.rmse.value,
        "rmse_interval": rebuilt.rmse.interval,
        "difference": rebuilt.shortfall.value,
        "difference_interval": rebuilt.shortfall.interval,
    } | ({} if shifted is None else {"rmse_with_tolerance": shifted})
