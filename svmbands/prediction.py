"""Applying a stored model to new cubes and tables."""

import os
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image, spread_out
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.files.outliers import outlier_notices, screen_table
from svmbands.gas.frames.own_frames import MIN_OWN_FRAMES
from svmbands.gas.frames.registered import MAX_OWN_FRAMES
from svmbands.io.stored.table import Table
from svmbands.io.table import read_samples
from svmbands.preprocess.calibration import uncalibrated
from svmbands.preprocess.quality import blank_dead_pixels, has_data
from svmbands.report.maps.cubes import MapFiles
from svmbands.report.maps.rows import table_path, write_row_classes
from svmbands.sensor.cubes import locate_bands, sensor_view
from svmbands.sensor.heads.base import FilteredInput, FoundObject, Head, Mapper, MapStrip
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.sensor.heads.quantity.several import of_column, quantity_heads, side_by_side
from svmbands.sensor.input_compatibility import check_values
from svmbands.sensor.inputs import Inputs, PathName, open_inputs
from svmbands.sensor.model import SensorModel
from svmbands.sensor.model_file import read_model
from svmbands.sensor.validation import Validation, validated
from svmbands.storage.record import Record, check_destinations
from svmbands.tasks.quantity.batch import batch_differs, batch_notice

# Frames up to this size are mapped side by side, in about 200 MB each.
_SMALL_FRAME_VALUES, _MOST_THREADS = 1_500_000, 4


@dataclass(frozen=True, eq=False)
class QuantityPrediction:
    """One quantity's part of a `Prediction`.

    The fields mean the same as those of `Prediction`, and can also be read as keys.
    """

    values: Floats
    low: Floats
    high: Floats
    outside: Bools
    validation: Validation | None = None

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


@dataclass(frozen=True, eq=False)
class Prediction:
    """One cube's maps. For a table, each array has one entry a row.

    Attributes
    ----------
    classes : ndarray of shape (rows, columns)
        Indices into `names`; 0 is background or no data.
    names : list of str
        For classes and gases, the last is `unknown`, for what matches none of the others. For a
        quantity, they say whether a spectrum lies within the calibration or `outside` it.
    source : Path
    scores : dict of name to ndarray of shape (rows, columns)
        Higher means more likely, and NaN no data. For a gas: each pixel's own evidence, in
        standard deviations of plume-free pixels. For other classes: the classifier's votes.
    amounts : dict of name to ndarray of shape (rows, columns)
        In ppm·m, for gases with a quantitative spectrum, at the contrast that the model was given.
    warnings : list
        Each has a `code` and a `message`.
    present : dict of name to ndarray of shape (rows, columns)
        Where each gas is. Several are true in a mixture, where `classes` holds the strongest.
    probabilities : dict of name to ndarray of shape (rows, columns)
        For classes of surface. They sum to 1, but are all 0 on the backdrop.
    objects : list
        For a model of specimens. Each has a `row`, `column`, `area`, `name` and `probability`,
        or for a quantity a `value`, `low` and `high`. For several, `quantities` maps each name to
        those three.
    pooled_scores : dict of gas to ndarray of shape (rows, columns)
        The evidence of each pixel's neighbourhood, which decides the map, in standard deviations.
    limits : dict of gas to float
        The detection limit over this cube's own ground, in the unit of the report's.
    values, low, high : ndarray of shape (rows, columns), or None
        For one quantity: its value and its 90 % interval, with NaN for no data and the backdrop.
    outside : ndarray of shape (rows, columns), or None
        True for a spectrum unlike the training data, whose value and interval do not hold. It is
        true for all rows of a table if they are unlike the training data when taken together.
    validation : Validation or None
        If a table has the model's own column of values or classes: `count`, and `rmse`, `bias` and
        `coverage`, or `accuracy`.
    quantities : dict of name to QuantityPrediction
        Each quantity's `values`, `low`, `high`, `outside` and `validation`. With several, a
        spectrum is `outside` above if it is so for any of them.
    """

    classes: Ints
    names: list[str]
    source: Path
    scores: dict[str, Floats] = field(default_factory=dict)
    amounts: dict[str, Floats] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
    present: dict[str, Bools] = field(default_factory=dict)
    probabilities: dict[str, Floats] = field(default_factory=dict)
    objects: list[FoundObject] = field(default_factory=list)
    pooled_scores: dict[str, Floats] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    values: Floats | None = None
    low: Floats | None = None
    high: Floats | None = None
    outside: Bools | None = None
    validation: Validation | None = None
    quantities: dict[str, QuantityPrediction] = field(default_factory=dict)


def predict(
    model: PathName,
    cubes: PathName | Sequence[PathName],
    *,
    background: PathName | Sequence[PathName] = (),
    output: PathName | None = None,
    dataset: str | None = None,
    axes: str | Sequence[str] | None = None,
    wavelengths: Sequence[float] | PathName | None = None,
    unit: str | None = None,
    white: PathName | None = None,
    dark: PathName | None = None,
    clear: PathName | None = None,
) -> list[Prediction]:
    """Map cubes, or predict the rows of tables, with a run's model.h5.

    Only the bands that it needs are used. A model with filters also takes data from the built
    sensor, with one channel a filter.

    Parameters
    ----------
    model : path
    cubes : path, glob or list of them
        A table, a spectrum or a folder of spectra gives one `Prediction`.
    background : path, glob or list of them
        Plume-free cubes of the same scene, for a model of gases. Without them, three or more
        frames of a still camera give their own background, and other cubes each stand alone.
    output : path, optional
        A folder for each cube's classes and other layers as ENVI files, and a PNG. A table's
        classes go into a CSV file.
    dataset, axes, wavelengths, unit
        As for `read_cube`; they apply to every cube. For a table, `dataset` names a worksheet, a
        variable or a block.
    white, dark : path, optional
        References that turn counts into reflectance. They may hold a cube's {stem} or {folder}.
    clear : path, optional
        An image that is non-zero where the frames are known to be free of gas.
    """
    centres = Path(wavelengths) if isinstance(wavelengths, str | PathLike) else wavelengths

    hints = {"dataset": dataset, "axes": axes, "wavelengths": centres, "unit": unit}
    given = open_inputs(cubes, background, white, dark, hints, clear)
    results = list(predictions(Path(model), given, None if output is None else Path(output)))
    assumed = (n.message for each in results for n in each.warnings if n.code == "assumed-format")
    for message in dict.fromkeys(assumed):
        warnings.warn(message, stacklevel=2)
    return results


def predictions(
    model_path: Path, given: Inputs, output: Path | None, *, keep_layers: bool = True
) -> Iterator[Prediction]:
    """Yield the prediction for each cube and then each table, and write them to any `output`.

    All headers and destinations are checked before the first cube is mapped. Without `keep_layers`,
    scores and amounts go only to the files, which bounds the memory.
    """
    model = read_model(model_path)
    given = given.with_no_data(model.reading.no_data)
    model.head.check(given, str(model_path))
    views = [
        sensor_view(model, cube, *references)
        for cube, references in zip(given.cubes, given.references, strict=True)
    ]
    if given.clear:
        views = [view._replace(clear=mask) for view, mask in zip(views, given.clear, strict=True)]
    tables = [table_view(model, path, given.unit, given.dataset) for path in given.tables]
    files = [MapFiles(output, cube, model) for cube in given.cubes] if output else []
    records = (
        [Record(output, path.absolute().stem, path) for path in given.tables] if output else []
    )
    check_destinations(
        [(each.record, each.paths) for each in files]
        + [(each, [table_path(each, model)]) for each in records]
    )
    backgrounds = [sensor_view(model, cube) for cube in given.plume_free]
    backgrounds += [
        table_view(model, path, given.unit, given.dataset)[1] for path in given.plume_free_tables
    ]
    # The cubes that make up a reference image are checked first, since a bad one spoils every map.
    shares_reference = model.head.needs_whole_frames and len(views) >= MIN_OWN_FRAMES
    for each in backgrounds or spread_out(views, MAX_OWN_FRAMES * shares_reference):
        check_values(model, each)
    mapper = model.head.mapper(views, backgrounds)

    largest = max((np.prod(view.image.shape, dtype=float) for view in views), default=0)
    in_threads = model.head.needs_whole_frames and largest <= _SMALL_FRAME_VALUES

    def prepared(index: int) -> Callable[[], Prediction]:
        """Check one cube's values, and return the task that maps it.

        If frames are mapped in threads, the cube is read here, so that the task reads no file.
        """
        view = views[index]
        if in_threads:
            view = view._replace(image=view.image.cached())
        check_values(model, view)

        def mapped() -> Prediction:
            references = given.references[index]
            strips = _counting_holes(mapper, view) if references else mapper(view)
            whole = whole_map(files[index].passing(strips) if files else strips, keep_layers)
            if files:
                files[index].write_classes(whole, view.objects)
            view.notices.extend(outlier_notices(given.cubes[index], *references, *given.plume_free))
            return prediction_of(model.head, view, whole)

        return mapped

    yield from _in_order(map(prepared, range(len(views))), _threads() if in_threads else 1)
    for place, (table, view) in enumerate(tables):
        column = whole_map(mapper(view), keep_layers=True)
        rows = MapStrip(column.classes[:, 0], {k: each[:, 0] for k, each in column.layers.items()})
        heads = list(quantity_heads(model.head).values())
        parts = _judged_as_a_batch(heads, table, view, rows)
        rows = side_by_side(parts) if parts else rows
        judged: Sequence[Head] = [*heads] or [model.head]
        validations = [
            _validation(model, head, table, view, part)
            for head, part in zip(judged, parts or [rows], strict=True)
        ]
        if output:
            write_row_classes(records[place], table.others, model, rows)
        yield prediction_of(model.head, view, rows, validations)


def _judged_as_a_batch(
    heads: list[QuantityHead], table: Table, view: FilteredInput, rows: MapStrip
) -> list[MapStrip]:
    """Return each quantity's verdicts, all marked `outside` if the table differs as a batch.

    It differs if at least half of the quantities' tests say so. One test is not trusted alone,
    since each allows only for its own quantity being high or low, and each has its false alarms.
    """
    parts = [of_column(rows, column) for column in range(len(heads))]
    differs = []
    for head, part in zip(heads, parts, strict=True):
        values, is_outside = (part.layers[key][:, 0] for key in ("values", "outside"))
        differs.append(batch_differs(head, table, view.image.view(1)[:, 0], values, is_outside))
    if not any(differs) or 2 * sum(differs) < len(heads):
        return parts
    view.notices.append(batch_notice(str(view.path)))
    return [head.all_outside(part) for head, part in zip(heads, parts, strict=True)]


def _validation(
    model: SensorModel, head: Head, table: Table, view: FilteredInput, rows: MapStrip
) -> Validation | None:
    """Return how a head's predictions compare with the table's reference values, or None.

    The references are optional, so a fault in them gives a notice and does not stop the prediction.
    """
    try:
        return validated(model, head, view.path, table.others, rows)
    except InputError as error:
        message = f"The predictions were not compared with the references. {error}"
        view.notices.append(Notice("values-missing", message))
        return None


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def _in_order(tasks: Iterator[Callable[[], Prediction]], threads: int) -> Iterator[Prediction]:
    """Run the tasks in this many threads, and yield their results in order.

    The tasks are drawn from the iterator in the calling thread, and only as many as are running.
    """
    if threads == 1:
        yield from (task() for task in tasks)
        return
    with ThreadPoolExecutor(threads) as pool:
        running = deque(map(pool.submit, islice(tasks, threads)))
        while running:
            yield running.popleft().result()
            running.extend(map(pool.submit, islice(tasks, 1)))


def table_view(
    model: SensorModel, path: Path, unit: str | None, dataset: str | None = None
) -> tuple[Table, FilteredInput]:
    """Return a table, and its rows as the model sees them: an image of one column."""
    fewest = min(2, len(model.filters))
    table = read_samples(path, unit, model.reading.no_data, fewest, dataset)
    table, outliers = screen_table(table, str(path))
    found = locate_bands(model, str(path), table.bands)
    image = Image.of(blank_dead_pixels(table.spectra)[:, None, found.columns])
    view = FilteredInput(
        path, found.outputs(image), table.notices + outliers + found.notices, [], {}, is_table=True
    )
    check_values(model, view)
    return table, view


def _counting_holes(mapper: Mapper, view: FilteredInput) -> Iterator[MapStrip]:
    """Yield the strips of a view's map, then add a notice if pixels had no reflectance."""
    by_row = np.zeros(view.image.shape[0], dtype=int)

    def read(rows: slice) -> Floats:
        strip = view.image.read(rows)
        by_row[rows] = (~has_data(strip)).sum(axis=1)
        return strip

    yield from mapper(view._replace(image=replace(view.image, read=read)))
    if count := int(by_row.sum()):
        view.notices.append(uncalibrated(count, str(view.path)))


def whole_map(strips: Iterator[MapStrip], keep_layers: bool) -> MapStrip:
    """Return the strips joined into one map.

    Boolean layers and a quantity's values are small, so they are kept even without `keep_layers`.
    """
    classes = []
    layers = defaultdict(list)
    for strip in strips:
        classes.append(strip.classes)
        for key, values in strip.layers.items():
            if keep_layers or values.dtype == bool or key == "values":
                layers[key].append(values)
    whole = {key: np.concatenate(parts) for key, parts in layers.items()}
    return MapStrip(np.concatenate(classes), whole)


def prediction_of(
    head: Head, view: FilteredInput, whole: MapStrip, validations: Sequence[Validation | None] = ()
) -> Prediction:
    """Return a head's map as users get it. A table has a validation for each quantity."""
    planes = {key: np.moveaxis(values, -1, 0) for key, values in whole.layers.items()}
    names = list(quantity_heads(head))
    fields: dict[str, Any] = {"validation": validations[0] if len(validations) == 1 else None}
    if not names:
        for key, layer_planes in planes.items():
            fields[key] = dict(zip(head.layers[key].names, layer_planes, strict=True))
    else:
        parts = [
            {key: planes[key][column] if key in planes else None for key in head.layers}
            for column in range(len(names))
        ]
        fields |= parts[0] if len(names) == 1 else {"outside": planes["outside"].any(axis=0)}
        fields["quantities"] = {
            name: QuantityPrediction(**part, validation=validation)
            for name, part, validation in zip_longest(names, parts, validations)
        }
    return Prediction(
        whole.classes,
        head.legend,
        view.path,
        warnings=view.notices,
        objects=view.objects,
        limits=view.limits,
        **fields,
    )
