"""The CSV tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from svmbands.analysis.dataset import DatasetSummary
from svmbands.analysis.results import BandSet, PairResult, SharedResult
from svmbands.report.csv_text import csv_text
from svmbands.report.filters import Order


def tables(
    data: DatasetSummary,
    pairs: list[PairResult],
    shared: SharedResult,
    order: Order,
    summary: dict[str, Any],
) -> dict[str, str]:
    """Each table's text, by its name."""
    texts = {
        "accuracy": accuracy_table(data, pairs, shared),
        "weights": weights_table(data, pairs),
        "bands": bands_table(data, pairs, shared),
        "substitutes": substitutes_table(data, pairs, shared),
        "filters": order_sheet(data, order),
        "filter_curves": filter_curves_table(data, order),
    }
    if "detection" in summary:
        texts["detection"] = detection_table(data, summary["detection"])
    if "repeats" in summary:
        texts["repeats"] = repeats_table(data, summary["repeats"])
    if data.provenance.mask_previews:
        texts["specimens"] = specimens_table(data, shared)
    return texts


def repeats_table(data: DatasetSummary, repeats: dict[str, Any]) -> str:
    columns = zip(*repeats["accuracy"].values(), repeats["kept"], strict=True)
    rows = [
        [split, best_full, sensor, len(kept), " ".join(map(str, kept))]
        for split, (best_full, sensor, kept) in enumerate(columns, 1)
    ]
    return _csv(data, "split best_full sensor bands kept", rows)


def specimens_table(data: DatasetSummary, shared: SharedResult) -> str:
    def decided(model: str) -> dict[int, str]:
        labels = shared.evaluations[model].decisions
        assert labels is not None
        return dict(zip(data.test_files.tolist(), (data.classes[c] for c in labels), strict=True))

    best_full, sensor, origin = decided(shared.best_full), decided("sensor"), data.provenance
    rows = [
        [
            *(file.name, data.classes[preview.label], file.pixels, file.no_data_pixels),
            *(number in sensor, best_full.get(number, ""), sensor.get(number, "")),
        ]
        for number, (file, preview) in enumerate(
            zip(origin.files, origin.mask_previews, strict=True)
        )
    ]
    return _csv(data, "cube class pixels no_data_pixels is_test best_full sensor", rows)


def order_sheet(data: DatasetSummary, order: Order) -> str:
    rows = order.rows(data.bands)
    return _csv(data, " ".join(rows[0]), [list(row.values()) for row in rows])


def filter_curves_table(data: DatasetSummary, order: Order) -> str:
    """A filter's output is the sum of the bands, each times its weight."""
    weights = order.filters.matrix(data.bands.count).T
    names = " ".join(f"filter_{place + 1}" for place in range(len(order.filters)))
    rows = [[*_band(data, band), *own] for band, own in enumerate(weights)]
    return _csv(data, f"band centre unit {names}", rows)


def detection_table(data: DatasetSummary, detection: dict[str, Any]) -> str:
    keys = ("contrast", "false_alarm_rate", "false_pixels")
    rows = [
        [
            name,
            own["found"],
            own["named"],
            *own["limit"].values(),
            own["unit"],
            *map(detection.get, keys),
        ]
        for name, own in detection["gases"].items()
    ]
    return _csv(data, f"gas found named limit_full limit_sensor unit {' '.join(keys)}", rows)


def accuracy_table(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> str:
    rows = []
    for names, result in _scopes(data, pairs, shared):
        best = {"best_full": result.evaluations[result.best_full]}
        for model, evaluation in (result.evaluations | best).items():
            scores = evaluation.scores
            rows.append(
                [
                    *(*names, model, evaluation.kind),
                    len(result.kept) if model in ("reduced", "sensor") else "all",
                    *(scores.accuracy, *scores.interval),
                    *(scores.balanced, *scores.balanced_interval),
                    *(scores.largest_class_share, evaluation.C),
                    *(evaluation.training_pixels, scores.confusion.sum()),
                ]
            )
    header = (
        "scope class_a class_b model kind bands accuracy accuracy_low accuracy_high "
        "balanced_accuracy balanced_low balanced_high largest_class_share C training_pixels "
        "test_pixels"
    )
    return _csv(data, header, rows)


def weights_table(data: DatasetSummary, pairs: list[PairResult]) -> str:
    rows = [
        [
            *_names(data, pair),
            *_band(data, band),
            band in pair.kept,
            *(pair.weights[band], pair.full_weights[band], pair.dense_weights[band]),
        ]
        for pair in pairs
        for band in range(data.bands.count)
    ]
    return _csv(data, "class_a class_b band centre unit kept weight full_weight l2_weight", rows)


def bands_table(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> str:
    """A shared band's stability is within the shared set; another's is its best in any pair."""
    rows = []
    for band in np.unique(np.concatenate([shared.kept, *(pair.kept for pair in pairs)])):
        served = [pair for pair in pairs if band in pair.kept]
        own = [shared.stability] if band in shared.kept else [pair.stability for pair in served]
        rows.append(
            [
                *_band(data, band),
                band in shared.kept,
                max(stability.by_band[band] for stability in own),
                max(stability.by_region[band] for stability in own),
                "; ".join(" vs ".join(_names(data, pair)) for pair in served),
            ]
        )
    return _csv(data, "band centre unit shared stability region_stability pairs", rows)


def substitutes_table(data: DatasetSummary, pairs: list[PairResult], shared: SharedResult) -> str:
    """A row with no substitute gives the cost of dropping the band."""
    rows = []
    for names, result in _scopes(data, pairs, shared):
        for each in result.substitutes:
            kept = [*names, *_band(data, each.band)]
            rows += [[*kept, *_band(data, band)[:2], cost] for band, cost in each.costs.items()]
            rows.append([*kept, "", "", each.cost_without])
    header = "scope class_a class_b band centre unit substitute substitute_centre cost"
    return _csv(data, header, rows)


def _scopes(
    data: DatasetSummary, pairs: list[PairResult], shared: SharedResult
) -> list[tuple[list[str], BandSet]]:
    """Each result, with the cells that say which it is."""
    return [*((["pair", *_names(data, p)], p) for p in pairs), (["shared", "", ""], shared)]


def _names(data: DatasetSummary, pair: PairResult) -> list[str]:
    return [data.classes[label] for label in pair.classes]


def _band(data: DatasetSummary, band: int) -> list[object]:
    bands = data.bands
    return [band + 1, "" if bands.centres is None else bands.centres[band], bands.unit or ""]


def _csv(data: DatasetSummary, header: str, rows: Iterable[Sequence[object]]) -> str:
    notes = data.simulated, data.computed
    return csv_text([[*header.split(), "simulated", "computed"], *([*row, *notes] for row in rows)])
