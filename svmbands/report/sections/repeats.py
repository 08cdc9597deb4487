"""The shared bands on other splits."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import Repeat
from svmbands.core.arrays import Ints, Tree
from svmbands.core.bands import Bands
from svmbands.report.figures.style import new_figure, spectral_axis, styled
from svmbands.report.look import ACCENT, GREY, INK, PALE
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import marked_csv


class RepeatsSection(Section):
    name = "repeats"
    title = "Other splits"

    def is_present(self) -> bool:
        return self.results.has("repeats")

    def summary(self) -> Tree:
        return {"repeats": self._repeats}

    def tables(self) -> dict[str, str]:
        return {
            "repeats": repeats_table(self.data, self._repeats["accuracy"], self._repeats["kept"])
        }

    def figures(self) -> Drawings:
        return {"repeats": lambda: repeats_figure(self.data, self._repeats)}

    @cached_property
    def _repeats(self) -> Tree:
        """The study's own split comes first."""
        shared = self.results.shared
        own = Repeat(
            shared.kept, shared.evaluations[shared.best_full], shared.evaluations["sensor"]
        )
        others = [each for batch in self.results.load("repeats") for each in batch]
        return repeats_summary(self.data.bands, [own, *others])


def repeats_summary(bands: Bands, splits: list[Repeat]) -> dict[str, Any]:
    models = {
        "best_full": [each.best_full for each in splits],
        "sensor": [each.sensor for each in splits],
    }
    accuracy = {name: [each.scores.accuracy for each in own] for name, own in models.items()}
    summary = spread_summary(bands, [each.kept for each in splits], accuracy) | {
        "accuracy": accuracy,
        "balanced_accuracy": {
            name: [each.scores.balanced for each in own] for name, own in models.items()
        },
    }
    if splits[0].sensor.by_specimen:
        summary["specimen_accuracy"] = {
            name: [each.by_specimen and each.by_specimen.accuracy for each in own]
            for name, own in models.items()
        }
    return summary


def spread_summary(bands: Bands, kept: list[Ints], scores: dict[str, list[float]]) -> Tree:
    picks = np.array([np.isin(np.arange(bands.count), each) for each in kept])
    return {
        "count": len(kept),
        "mean": {name: float(np.mean(values)) for name, values in scores.items()},
        "spread": {name: float(np.std(values, ddof=1)) for name, values in scores.items()},
        "kept": [each + 1 for each in kept],
        "by_band": picks.mean(axis=0),
        "by_region": bands.near(picks).mean(axis=0),
    }


def repeats_table(data: DatasetSummary, scores: dict[str, list[float]], sets: list[Ints]) -> str:
    columns = zip(*scores.values(), sets, strict=True)
    rows = [
        [split, best_full, sensor, len(kept), " ".join(map(str, kept))]
        for split, (best_full, sensor, kept) in enumerate(columns, 1)
    ]
    return marked_csv(data, "split best_full sensor bands kept", rows)


@styled
def repeats_figure(data: DatasetSummary, repeats: dict[str, Any]) -> Figure:
    figure = new_figure(3.1, data.note)
    positions = data.bands.positions
    scores, bands = figure.subplots(1, 2, width_ratios=(1, 3))
    values = 100 * np.array([repeats["accuracy"][name] for name in ("best_full", "sensor")])
    # Equal scores are common on a small test set, so each split has its own place across.
    places = np.linspace(-0.2, 0.2, repeats["count"]) + np.array([[0], [1]])
    scores.plot(places, values, "-", c=PALE, lw=0.6)
    for own, value, ink in zip(places, values, (GREY, ACCENT), strict=True):
        scores.plot(own, value, "o", c=ink, ms=3.5, mew=0)
    scores.hlines(values.mean(axis=1), [-0.3, 0.7], [0.3, 1.3], INK, lw=1)
    scores.set_xticks([0, 1], ["Best on\nall bands", "Sensor"])
    scores.set(xlim=(-0.5, 1.5), ylabel="Test accuracy (%), with the mean")
    scores.set_ylim(min(values.min(), 95) - 1, 100.5)
    scores.set_title(f"{repeats['count']} splits")
    points = 300 * data.bands.spacing / (np.ptp(positions) + 2 * data.bands.spacing)
    near = f"Any band within {data.bands.reach} of it"
    bands.vlines(positions, 0, 100 * np.array(repeats["by_region"]), PALE, lw=points, label=near)
    own = 100 * np.array(repeats["by_band"])
    bands.vlines(positions, 0, own, ACCENT, lw=max(1.2, 0.5 * points), label="This band")
    spectral_axis(bands, data.bands)
    bands.set(ylim=(0, 105), ylabel="Splits that keep it (%)")
    bands.set_title("How often each band is kept")
    for line in figure.legend(loc="outside lower right", ncols=2).get_lines():
        line.set_linewidth(5)
    return figure
