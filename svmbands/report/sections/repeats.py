"""The shared bands on other splits."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import Assessment
from svmbands.core.arrays import Ints, Tree
from svmbands.report.answer.wording import Wording
from svmbands.report.colours import ACCENT, GREY, INK, PALE
from svmbands.report.figures.font import legible
from svmbands.report.figures.style import new_figure, spectral_axis, styled
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import marked_csv


class RepeatsSection(Section):
    """The section on how the bands and the test figures vary from split to split."""

    name = "repeats"
    title = "Other splits"

    def is_present(self) -> bool:
        """Return whether the shared bands were also chosen on further splits."""
        return self.results.has("shared") and bool(self.results.shared.repeats)

    def summary(self) -> Tree:
        """Return `repeats`, with each split's bands and figures, and their statistics.

        `spread` is the sample standard deviation of a figure over the splits.
        """
        splits = self._splits
        picks = np.array([np.isin(np.arange(self.data.bands.count), s.kept) for s in splits])
        keys = {
            "count": len(splits),
            "mean": {name: np.mean(each) for name, each in self._figures.items()},
            "spread": {name: np.std(each, ddof=1) for name, each in self._figures.items()},
            "kept": [each.kept + 1 for each in splits],
            "by_band": picks.mean(axis=0),
            "by_region": self.data.bands.near(picks).mean(axis=0),
            self.results.wording.key: self._figures,
        }
        return {"repeats": keys | self.results.keys.of_repeats(splits)}

    def tables(self) -> dict[str, str]:
        """Return the table with a row for each split."""
        sets = [each.kept + 1 for each in self._splits]
        return {"repeats": repeats_table(self.data, self._figures, sets)}

    def figures(self) -> Drawings:
        """Return the drawing of the splits' figures and bands."""
        words = self.results.wording
        return {"repeats": lambda: repeats_figure(self.data, self.summary()["repeats"], words)}

    @property
    def _splits(self) -> list[Assessment]:
        """Return the assessment of each split, with the study's own split first."""
        return [self.results.shared, *self.results.shared.repeats]

    @cached_property
    def _figures(self) -> dict[str, list[float]]:
        return {
            name: [each.evaluations[name].scores.overall.value for each in self._splits]
            for name in ("best_full", "sensor")
        }


def repeats_table(data: DatasetSummary, scores: dict[str, list[float]], sets: list[Ints]) -> str:
    """Return a CSV table of each split's kept bands, and its figures with all bands and those."""
    columns = zip(*scores.values(), sets, strict=True)
    rows = [
        [split, best_full, sensor, len(kept), " ".join(map(str, kept))]
        for split, (best_full, sensor, kept) in enumerate(columns, 1)
    ]
    return marked_csv(data, "split best_full sensor bands kept", rows)


@styled
def repeats_figure(data: DatasetSummary, repeats: dict[str, Any], words: Wording) -> Figure:
    """Return each split's test figures, beside how often each band is kept."""
    figure = new_figure(3.1, data.note)
    positions = data.bands.positions
    scores, bands = figure.subplots(1, 2, width_ratios=(1, 3))
    values = words.axis_scale * np.array(
        [repeats[words.key][name] for name in ("best_full", "sensor")]
    )
    # Equal scores are common on a small test set, so each split has its own place across.
    places = np.linspace(-0.2, 0.2, repeats["count"]) + np.array([[0], [1]])
    scores.plot(places, values, "-", c=PALE, lw=0.6)
    for across, value, ink in zip(places, values, (GREY, ACCENT), strict=True):
        scores.plot(across, value, "o", c=ink, ms=3.5, mew=0)
    scores.hlines(values.mean(axis=1), [-0.3, 0.7], [0.3, 1.3], INK, lw=1)
    scores.set_xticks([0, 1], ["Best on\nall bands", "Sensor"])
    scores.set(xlim=(-0.5, 1.5), ylabel=legible(words.label(f"Test {words.measure}")))
    scores.set_ylim(*words.axis_limits(values.min(), values.max()))
    scores.set_title(f"{repeats['count']} splits, and the mean")
    points = 300 * data.bands.spacing / (np.ptp(positions) + 2 * data.bands.spacing)
    near = f"Any band within {data.bands.reach} of it"
    bands.vlines(positions, 0, 100 * np.array(repeats["by_region"]), PALE, lw=points, label=near)
    percent_kept = 100 * np.array(repeats["by_band"])
    bands.vlines(positions, 0, percent_kept, ACCENT, lw=max(1.2, 0.5 * points), label="This band")
    spectral_axis(bands, data.bands)
    bands.set(ylim=(0, 105), ylabel="Splits that keep it (%)")
    bands.set_title("How often each band is kept")
    for line in figure.legend(loc="outside lower right", ncols=2).get_lines():
        line.set_linewidth(5)
    return figure
