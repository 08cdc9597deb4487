"""The bands that all classes share, and their test scores."""

import numpy as np

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import PairResult, SharedResult
from svmbands.core.arrays import Tree
from svmbands.core.notice import Notice
from svmbands.report.band_sets import band_set_summary, chance_notices
from svmbands.report.figures.accuracy import accuracy_figure
from svmbands.report.section import Drawings, Section
from svmbands.report.stored import laboratory_sentences
from svmbands.report.tables import band_cells, marked_csv, pair_names, scopes


class SharedSection(Section):
    name = "shared"
    has_lead = True

    def summary(self) -> Tree:
        shared = self.results.shared
        own = {"classes": self.data.classes, "model": shared.evaluations["sensor"].kind}
        return {"shared": own | band_set_summary(shared)}

    def notices(self) -> list[Notice]:
        """Where there are pairs, they tell of it one by one."""
        return [] if self.results.pairs else chance_notices("The shared model", self.results.shared)

    def tables(self) -> dict[str, str]:
        pairs, shared = self.results.pairs, self.results.shared
        return {
            "accuracy": accuracy_table(self.data, pairs, shared),
            "bands": bands_table(self.data, pairs, shared),
        }

    def figures(self) -> Drawings:
        results = self.results
        return {"accuracy": lambda: accuracy_figure(self.data, results.pairs, results.shared)}

    def context(self, summary: Tree) -> Tree:
        return {"findings": laboratory_sentences(summary)}


def accuracy_table(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> str:
    rows = []
    for names, result in scopes(data, pairs, shared):
        best = {"best_full": result.evaluations[result.best_full]}
        for model, evaluation in (result.evaluations | best).items():
            scores = evaluation.scores
            rows.append(
                [
                    *names,
                    model,
                    evaluation.kind,
                    len(result.kept) if model in ("reduced", "sensor") else "all",
                    scores.accuracy,
                    *scores.interval,
                    scores.balanced,
                    *scores.balanced_interval,
                    scores.largest_class_share,
                    evaluation.C,
                    evaluation.training_pixels,
                    scores.confusion.sum(),
                ]
            )
    header = (
        "scope class_a class_b model kind bands accuracy accuracy_low accuracy_high "
        "balanced_accuracy balanced_low balanced_high largest_class_share C training_pixels "
        "test_pixels"
    )
    return marked_csv(data, header, rows)


def bands_table(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> str:
    """A shared band's stability is within the shared set; another's is its best in any pair."""
    rows = []
    for band in np.unique(np.concatenate([shared.kept, *(pair.kept for pair in pairs)])):
        served = [pair for pair in pairs if band in pair.kept]
        own = [shared.stability] if band in shared.kept else [pair.stability for pair in served]
        rows.append(
            [
                *band_cells(data, band),
                band in shared.kept,
                max(stability.by_band[band] for stability in own),
                max(stability.by_region[band] for stability in own),
                "; ".join(" vs ".join(pair_names(data, pair)) for pair in served),
            ]
        )
    return marked_csv(data, "band centre unit shared stability region_stability pairs", rows)
