"""Writing the predicted classes or values of a table's rows."""

from pathlib import Path

import numpy as np

from svmbands.io.sheet import Sheet
from svmbands.report.csv_text import csv_text
from svmbands.sensor.heads.base import MapStrip
from svmbands.sensor.model import SensorModel
from svmbands.storage.atomic import write_text
from svmbands.storage.record import Record


def table_path(record: Record, model: SensorModel) -> Path:
    kind = "values" if "values" in model.head.layers else "classes"
    return record.folder / f"{record.stem}_{kind}.csv"


def write_row_classes(record: Record, rows: Sheet, model: SensorModel, found: MapStrip) -> None:
    """Beside the row's own cells. A row without data gets no prediction."""
    kept = [n for n, heading in enumerate(rows.header.cells) if heading or any(rows.cells(n))]
    columns, verdicts = _values(found) if "values" in found.layers else _classes(model, found)
    header = [*(rows.header.cells[place] for place in kept), "table_row", *columns, "simulated"]
    body = [
        [*(row.cells[place] for place in kept), row.line, *verdict, model.simulated]
        for row, verdict in zip(rows.rows, verdicts, strict=True)
    ]
    record.begin([path := table_path(record, model)])
    write_text(path, csv_text([header, *body]))
    record.finish([path])


def _values(found: MapStrip) -> tuple[list[str], list[list[object]]]:
    figures = np.hstack([found.layers[key] for key in ("values", "low", "high")])
    rows: list[list[object]] = [
        [*(float(f"{each:.7g}") for each in own), bool(outside)]
        if np.isfinite(own[0])
        else [""] * 4
        for own, outside in zip(figures, found.layers["outside"][:, 0], strict=True)
    ]
    return ["predicted_value", "low", "high", "outside"], rows


def _classes(model: SensorModel, found: MapStrip) -> tuple[list[str], list[list[object]]]:
    header = ["predicted_class"]
    layers = {"score": "scores", "probability": "probabilities", "ppm_m": "amounts"}
    layers = {prefix: key for prefix, key in layers.items() if key in found.layers}
    header += [
        f"{prefix}_{name}"
        for prefix, key in layers.items()
        for name in model.head.layers[key].names
    ]

    figures = np.hstack([found.layers[key] for key in layers.values()])
    names = model.head.legend
    body = []
    for number, scores in zip(found.classes, figures, strict=True):
        verdict: list[object] = [
            names[number],
            *(round(float(score), 4) if np.isfinite(score) else "" for score in scores),
        ]
        if np.isnan(scores).all():
            verdict = [""] * len(verdict)
        body.append(verdict)
    return header, body
