"""Writing the predicted classes of a table's rows."""

from pathlib import Path

import numpy as np

from svmbands.io.sheet import Sheet
from svmbands.report.csv_text import csv_text
from svmbands.sensor.heads.base import MapStrip
from svmbands.sensor.model import SensorModel
from svmbands.storage.atomic import write_text
from svmbands.storage.record import Record


def table_path(record: Record) -> Path:
    return record.folder / f"{record.stem}_classes.csv"


def write_row_classes(record: Record, rows: Sheet, model: SensorModel, found: MapStrip) -> None:
    """Beside the row's own cells. A row without data has no class and no scores."""
    kept = [n for n, heading in enumerate(rows.header.cells) if heading or any(rows.cells(n))]
    header = [*(rows.header.cells[place] for place in kept), "table_row", "predicted_class"]
    layers = {"score": "scores", "probability": "probabilities", "ppm_m": "amounts"}
    layers = {prefix: key for prefix, key in layers.items() if key in found.layers}
    header += [
        f"{prefix}_{name}"
        for prefix, key in layers.items()
        for name in model.head.layers[key].names
    ]
    header.append("simulated")
    figures = np.hstack([found.layers[key] for key in layers.values()])
    names = model.head.legend
    body = []
    for row, number, scores in zip(rows.rows, found.classes, figures, strict=True):
        verdict = [
            names[number],
            *(round(float(score), 4) if np.isfinite(score) else "" for score in scores),
        ]
        if np.isnan(scores).all():
            verdict = [""] * len(verdict)
        body.append([*(row.cells[place] for place in kept), row.line, *verdict, model.simulated])
    record.begin([table_path(record)])
    write_text(table_path(record), csv_text([header, *body]))
    record.finish([table_path(record)])
