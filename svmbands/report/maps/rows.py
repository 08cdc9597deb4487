"""Writing the predicted classes of a table's rows."""

from pathlib import Path

import numpy as np

from svmbands.errors import InputError
from svmbands.io.sheet import Sheet
from svmbands.report.csv_text import csv_text
from svmbands.sensor.heads.base import MapStrip
from svmbands.sensor.model import SensorModel
from svmbands.storage.atomic import write_text

_OURS = "predicted_class"  # in the header, so that our files can be told from users'


def destination(folder: Path, table: Path) -> Path:
    return folder / f"{table.stem}_classes.csv"


def check_table_destinations(folder: Path, tables: list[Path]) -> None:
    """Only an earlier prediction may be replaced, and none that is read now."""
    taken: dict[Path, Path] = {}
    for table in tables:
        path = destination(folder, table)
        if taken.setdefault(path, table) != table:
            raise InputError(
                f"{table} and {taken[path]} would both be written as {path.name}. "
                "Predict them into different folders."
            )
        if path.exists() and not _is_ours(path):
            raise InputError(
                f"{path} is not as svmbands wrote it, and will not be overwritten. Move or delete "
                "it, or choose another output folder."
            )


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline()
    return f",{_OURS},".encode() in header and header.rstrip().endswith(b",simulated")


def write_row_classes(folder: Path, rows: Sheet, model: SensorModel, found: MapStrip) -> None:
    """Beside the row's own cells. A row without data has no class and no scores."""
    kept = [n for n, heading in enumerate(rows.header.cells) if heading or any(rows.cells(n))]
    header = [*(rows.header.cells[place] for place in kept), "table_row", _OURS]
    header += [*(f"score_{name}" for name in model.head.layers["scores"].names), "simulated"]
    names = model.head.legend
    body = []
    for row, number, scores in zip(rows.rows, found.classes, found.layers["scores"], strict=True):
        verdict = [names[number], *(round(float(score), 4) for score in scores)]
        if np.isnan(scores).all():
            verdict = [""] * len(verdict)
        body.append([*(row.cells[place] for place in kept), row.line, *verdict, model.simulated])
    write_text(destination(folder, rows.path), csv_text([header, *body]))
