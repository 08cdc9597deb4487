"""Moving the model of a quantity to another instrument, by a few samples with known values."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy

from svmbands.core.arrays import Floats
from svmbands.core.quantity import Quantity
from svmbands.errors import InputError
from svmbands.io.formats.spectrum_folder import sheet_with
from svmbands.io.label_file import labels_beside
from svmbands.prediction import table_view
from svmbands.preprocess.quality import has_data
from svmbands.selection.prediction_intervals import COVERAGE
from svmbands.sensor.heads.quantity.head import OUTSIDE, QuantityHead
from svmbands.sensor.model import SensorModel
from svmbands.sensor.model_file import read_model, save_model
from svmbands.storage.record import Record

_FEWEST = 3  # samples; fewer cannot show that the errors are a mere bias


class Transfer(NamedTuple):
    """In the quantity's unit."""

    quantity: Quantity
    samples: int
    bias: float
    half_width: float


def transfer_model(model_path: Path, known_path: Path, target: Path) -> Transfer:
    model = read_model(model_path)
    head = model.head
    if not isinstance(head, QuantityHead):
        raise InputError(
            f"{model_path} is no model of a quantity, so it has no bias to correct. Train again "
            "on the other instrument's data."
        )
    record = Record(target.parent, target.name, model_path)
    record.check([target])
    quantity = Quantity.of(head.heading)
    outputs, truth = _known_samples(model, head, known_path)
    bias = float((head.values(outputs) - truth).mean())
    if head.novelty is None or (head.decide(outputs) == OUTSIDE).mean() >= 0.5:
        head = _with_offsets(head, outputs, truth)
    errors = head.values(outputs) - truth
    scatter, count = float(errors.std(ddof=1)), len(errors)
    if scatter > max(head.spread, 2 * head.intervals.mean_half_width):
        raise InputError(
            f"Without their bias, the samples of {known_path} are still off by "
            f"{quantity.with_unit(f'{scatter:.3g}')}, which is worse than guessing. Check their "
            "values and their unit, or train again on this instrument."
        )
    reach = scatter * float(scipy.special.stdtrit(count - 1, (1 + COVERAGE) / 2))
    head = replace(
        head,
        regressor=replace(
            head.regressor, intercept=head.regressor.intercept - float(errors.mean())
        ),
        intervals=head.intervals.widened(reach, float(np.sqrt(1 + 1 / count))),
    )
    record.begin([target])
    save_model(target, replace(model, head=head))
    record.finish([target])
    return Transfer(quantity, count, bias, head.intervals.mean_half_width)


def _known_samples(model: SensorModel, head: QuantityHead, path: Path) -> tuple[Floats, Floats]:
    """The filters' outputs, and the values."""
    table, view = table_view(model, path, None)
    ours, sheet = Quantity.of(head.heading), table.others
    if path.is_dir() and (listed := sheet_with(ours.name, path)):
        sheet = labels_beside(sheet, listed, ours.name)
    heading = sheet.heading(head.heading if sheet.has(head.heading) else ours.name)
    if not sheet.has(heading) or (ours.unit and Quantity.of(heading).unit not in ("", ours.unit)):
        raise InputError(f"{path} has no column {head.heading!r}. Head the known values so.")
    outputs, truth = view.image.view(1)[:, 0], sheet.numbers("value", heading)
    known = has_data(outputs) & np.isfinite(truth) & ~np.isin(truth, model.reading.no_data)
    if known.sum() < _FEWEST:
        raise InputError(
            f"{path} has {known.sum()} sample(s) with a spectrum and a value, and a transfer needs "
            f"{_FEWEST}. About five are best."
        )
    return outputs[known], truth[known]


def _with_offsets(head: QuantityHead, outputs: Floats, truth: Floats) -> QuantityHead:
    """Moves the spectra back to where the training spectra of such values lie.

    The curved term and the flag `outside` hold only there. For a plane, it is just another bias.
    """
    expected = np.vander(truth - head.value_range[0], 2) @ head.trend
    novelty = head.novelty and replace(
        head.novelty, threshold=head.novelty.threshold * (1 + 1 / len(truth))
    )
    return replace(head, offsets=(outputs - expected).mean(axis=0), novelty=novelty)
