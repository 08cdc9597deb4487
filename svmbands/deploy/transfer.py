"""Moving the model of a quantity to another instrument, by a few samples with known values."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from svmbands.analysis.splitting.residuals import means_by
from svmbands.core.arrays import Floats
from svmbands.core.quantity import Quantity
from svmbands.deploy.refit import refitted
from svmbands.errors import InputError
from svmbands.io.stored.table import Table
from svmbands.prediction import table_view
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import FilteredInput
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.sensor.heads.quantity.several import joined_heads, quantity_heads
from svmbands.sensor.model import SensorModel
from svmbands.sensor.model_file import read_model, save_model
from svmbands.sensor.validation import reference_values
from svmbands.storage.record import Record

_FEWEST = 3  # samples; fewer cannot show how large the errors are once a bias is removed
_MOST = 1000  # samples; the cost is cubic, and so many are better trained on
_OTHER_UNIT = 5  # as a ratio of spreads; the usual units lie a factor of ten or more apart


class Transfer(NamedTuple):
    """What a transfer found, in the quantity's unit."""

    quantity: Quantity
    samples: int
    bias: float  # of the model before the transfer
    held_out_error: float  # the moved model's leave-one-out RMSE on the known samples
    half_width: float  # the mean half-width of the moved model's intervals


class _Known(NamedTuple):
    """The known samples. Scans with one value are one sample."""

    scans: Floats  # in the model's channels
    scan_values: Floats
    outputs: Floats  # each sample's mean
    values: Floats


def transfer_model(model_path: Path, known_path: Path, target: Path) -> list[Transfer]:
    """Write the model as corrected by the known samples, or refuse those that cannot correct it.

    It returns what it found for each quantity.
    """
    model = read_model(model_path)
    if not (heads := quantity_heads(model.head)):
        raise InputError(
            f"{model_path} is no model of a quantity, so it has no bias to correct. Train again "
            "on the other instrument's data."
        )
    record = Record(target.parent, target.name, model_path)
    record.check([target])
    table, view = table_view(model, known_path, None)
    moved = []
    for name, head in heads.items():
        try:
            known = _known_samples(model, head, table, view)
            moved.append(_moved(head, known, known_path))
        except InputError as error:
            raise InputError(f"For {name!r}: {error}" if len(heads) > 1 else str(error)) from None
    record.begin([target])
    save_model(target, replace(model, head=joined_heads([head for head, _ in moved])))
    record.finish([target])
    return [found for _, found in moved]


def _moved(head: QuantityHead, known: _Known, known_path: Path) -> tuple[QuantityHead, Transfer]:
    """Return one quantity's corrected head and what was found, or refuse the known samples."""
    quantity = Quantity.of(head.heading)
    bias = float((head.values(known.outputs) - known.values).mean())

    _check_range(head, known, known_path)
    head = _moved_home(head, known)
    _check_spread(head, known, known_path)
    refit = refitted(head, head.preprocessing.apply(known.outputs - head.offsets), known.values)
    error = float(np.sqrt((refit.held_out_errors**2).mean()))
    guessing = max(head.spread, known.values.std(ddof=1), 2 * head.intervals.mean_half_width)
    if error > guessing * np.sqrt(1 + 1 / len(known.values)):
        raise InputError(
            f"Even after a correction, the samples of {known_path} are off by "
            f"{quantity.with_unit(f'{error:.3g}')}, which is worse than guessing. Check that each "
            "value is that of its spectrum, add samples, or train again on this instrument."
        )
    head = replace(head, regressor=refit.regressor, intervals=refit.intervals)
    return head, Transfer(quantity, len(known.values), bias, error, head.intervals.mean_half_width)


def _known_samples(
    model: SensorModel, head: QuantityHead, table: Table, view: FilteredInput
) -> _Known:
    path = view.path
    values = reference_values(model, head, path, table.others)
    if values is None:
        raise InputError(f"{path} has no column {head.heading!r}. Head the known values so.")
    scans = view.image.view(1)[:, 0]
    is_known = has_data(scans) & np.isfinite(values)
    scans, values = scans[is_known], values[is_known]
    if not _FEWEST <= (count := len(np.unique(values))) <= _MOST:
        remedy = "Five to ten that span the range are best."
        raise InputError(
            f"{path} has {count} sample(s) with a spectrum and a value, since rows with one value "
            f"count once. A transfer takes {_FEWEST} to {_MOST:,}. "
            f"{remedy if count < _FEWEST else 'Train on them instead.'}"
        )
    outputs, first, _ = means_by(scans, np.unique(values, return_inverse=True)[1])
    return _Known(scans, values, outputs, values[first])


def _check_range(head: QuantityHead, known: _Known, path: Path) -> None:
    """Refuse values whose median lies outside the training range by more than half its width."""
    quantity, (low, high) = Quantity.of(head.heading), head.value_range
    if abs(np.median(known.values) - (low + high) / 2) > high - low:
        raise InputError(
            f"The values in {path} run from {known.values.min():.4g} to {known.values.max():.4g}, "
            f"and the model was trained on {low:.4g} to {quantity.with_unit(f'{high:.4g}')}. Give "
            "them in the same unit, or if they are, train on samples of that range."
        )


def _check_spread(head: QuantityHead, known: _Known, path: Path) -> None:
    """Refuse values that differ far less than their spectra, as fractions for per cent would."""
    read, given = head.values(known.outputs).std(), known.values.std()
    if read > max(_OTHER_UNIT * given, head.intervals.mean_half_width):
        raise InputError(
            f"The values in {path} vary by {given:.3g}, but their spectra read as varying by "
            f"{Quantity.of(head.heading).with_unit(f'{read:.3g}')}. Give them in the unit of the "
            "training values, or if they are, use samples that span more of the range."
        )


def _moved_home(head: QuantityHead, known: _Known) -> QuantityHead:
    """Return the head with offsets that move these spectra to the training spectra of such values.

    The kernel term and the flag `outside` hold only near the training spectra. That flag then
    allows for this instrument's scatter, and for the uncertainty of the offsets.
    """
    expected = np.vander(known.values - head.value_range[0], 2) @ head.trend
    offsets, count = (known.outputs - expected).mean(axis=0), len(known.values)
    moved, novelty = known.scans - offsets, head.novelty
    if novelty:
        distances = novelty.threshold * novelty.ratios(moved)
        growth = max(1.0, float(distances.mean()) / novelty.means.shape[1] * count / (count - 1))
        novelty = replace(novelty, threshold=novelty.threshold * growth * (1 + 1 / count))
    batch_test = head.batch_test and head.batch_test.widened_by(moved, known.scan_values, count)
    return replace(head, offsets=offsets, novelty=novelty, batch_test=batch_test)
