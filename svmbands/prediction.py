"""Applying a stored model to new cubes and tables."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.files.outliers import outlier_notices, screen_table
from svmbands.io.cube import CubeFile
from svmbands.io.table import Table, read_table
from svmbands.preprocess.calibration import uncalibrated
from svmbands.preprocess.quality import blank_dead_pixels
from svmbands.report.maps import MapFiles, check_destinations
from svmbands.report.row_classes import check_table_destinations, write_row_classes
from svmbands.sensor.cubes import facing_reference, locate_bands, reference_image, sensor_view
from svmbands.sensor.inputs import Inputs, PathName, open_inputs
from svmbands.sensor.likeness import scale_notices
from svmbands.sensor.model import MapStrip, SensorModel
from svmbands.sensor.model_file import load_model
from svmbands.sensor.plume_map import map_plume

_SURE_SIGMAS = 6  # plume-free pixels hardly ever score this, so the sign of the amount is the gas's
_FEWEST_SURE = 20  # pixels
# Frames up to this size are mapped side by side, in about 200 MB each.
_SMALL_FRAME_VALUES, _MOST_THREADS = 1_500_000, 4


@dataclass(frozen=True, eq=False)
class Prediction:
    """One cube's maps. For a table, each array has one entry a row.

    Attributes
    ----------
    classes : ndarray of shape (rows, columns)
        Indices into `names`; 0 is background or no data.
    names : list of str
        For gases the last is `unknown`, for a change that matches none of them.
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
    """

    classes: Ints
    names: list[str]
    source: Path
    scores: dict[str, Floats] = field(default_factory=dict)
    amounts: dict[str, Floats] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
    present: dict[str, Bools] = field(default_factory=dict)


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
) -> list[Prediction]:
    """Map cubes, or classify the rows of tables, with a run's model.h5.

    Only the bands that it needs are used. A model with filters also takes data from the built
    sensor, with one channel a filter.

    Parameters
    ----------
    model : path
    cubes : path, glob or list of them
        A CSV, TSV or TXT file is a table, which gives one `Prediction`.
    background : path, glob or list of them
        Plume-free cubes of the same scene, for a model of gases. Without them, three or more
        frames of a still camera give their own background, and other cubes each stand alone.
    output : path, optional
        A folder for each cube's classes and other layers as ENVI files, and a PNG. A table's
        classes go into a CSV file.
    dataset, axes, wavelengths, unit
        As for `read_cube`; they apply to every cube.
    white, dark : path, optional
        References that turn counts into reflectance. They may hold a cube's {stem} or {folder}.
    """
    centres = Path(wavelengths) if isinstance(wavelengths, str | PathLike) else wavelengths

    hints = {"dataset": dataset, "axes": axes, "wavelengths": centres, "unit": unit}
    given = open_inputs(cubes, background, white, dark, hints)
    results = list(predictions(Path(model), given, None if output is None else Path(output)))
    assumed = (n.message for each in results for n in each.warnings if n.code == "assumed-format")
    for message in dict.fromkeys(assumed):
        warnings.warn(message, stacklevel=2)
    return results


def predictions(
    model_path: Path, given: Inputs, output: Path | None, *, keep_layers: bool = True
) -> Iterator[Prediction]:
    """All headers and destinations are checked before the first cube is mapped.

    Without `keep_layers`, scores and amounts go only to the files, which bounds the memory.
    """
    model = load_model(model_path)
    given = given.with_no_data(model.reading.no_data)
    cubes = given.cubes
    if model.target == "plume" and (given.tables or any(given.references)):
        fault = "takes cubes, since a plume is found against its surroundings"
        fault = fault if given.tables else "needs radiance. Omit the white and dark references"
        raise InputError(f"{model_path} is a model of gases, and {fault}.")
    opened = [sensor_view(model, c, *own) for c, own in zip(cubes, given.references, strict=True)]
    tables = [_table_view(model, path, given.unit) for path in given.tables]
    files = [MapFiles(output, cube, model) for cube in cubes] if output else []
    check_destinations(files)
    if output:
        check_table_destinations(output, given.tables)
    background, shared_notices = reference_image(model, cubes, given.plume_free)

    def prepared(index: int) -> Callable[[], Prediction]:
        """What is returned reads no file if the cube is a small frame."""
        cube, references, (image, notices) = cubes[index], given.references[index], opened[index]
        image = image.cached() if is_series else image
        notices = notices + scale_notices(model, str(cube.path), image) + shared_notices

        def mapped() -> Prediction:
            if model.target == "plume":
                frame = model.sensing.light.signal(image).cached()
                facing, moved = facing_reference(model, cube, frame, background)
                strips = map_plume(model, frame, facing)
                notices.extend(moved)
            else:
                strips = model.map_scene(image)
                if references:
                    strips = _counting_holes(strips, cube, notices)
            written = files[index] if files else None
            own = _collect(model, cube, strips, written, notices, keep_layers)
            own.warnings.extend(outlier_notices(cube, *references, *given.plume_free))
            return own

        return mapped

    sizes = [np.prod(image.shape, dtype=float) for image, _ in opened]
    is_series = model.target == "plume" and max(sizes, default=0) <= _SMALL_FRAME_VALUES
    yield from _in_order(map(prepared, range(len(cubes))), _threads() if is_series else 1)
    for table, image, notices in tables:
        strips = model.map_scene(image)
        classes, scores = (
            np.concatenate(part)[:, 0] for part in list(zip(*strips, strict=True))[:2]
        )
        if output:
            write_row_classes(output, table.others, model, classes, scores)
        by_name = dict(zip(model.names, scores.T, strict=True))
        yield Prediction(
            classes, ["no data", *model.names], table.others.path, by_name, {}, notices
        )


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def _in_order(tasks: Iterator[Callable[[], Prediction]], threads: int) -> Iterator[Prediction]:
    """The tasks are made in this thread, and only as many as are running."""
    if threads == 1:
        yield from (task() for task in tasks)
        return
    with ThreadPoolExecutor(threads) as pool:
        running = deque(map(pool.submit, islice(tasks, threads)))
        while running:
            yield running.popleft().result()
            running.extend(map(pool.submit, islice(tasks, 1)))


def _table_view(
    model: SensorModel, path: Path, unit: str | None
) -> tuple[Table, Image, list[Notice]]:
    """The table, and its rows' filter outputs as an image of one column."""
    fewest = min(2, len(model.filters))
    table = read_table(path, unit=unit, no_data=model.reading.no_data, fewest_bands=fewest)
    table, outliers = screen_table(table, str(path))
    found = locate_bands(model, str(path), table.bands)
    image = Image.of(blank_dead_pixels(table.spectra)[:, None, found.columns])
    image = image if found.is_built else model.filters.outputs(image)
    return (
        table,
        image,
        outliers + found.notices + scale_notices(model, str(path), image, is_table=True),
    )


def _counting_holes(
    strips: Iterator[MapStrip], cube: CubeFile, notices: list[Notice]
) -> Iterator[MapStrip]:
    """The same strips. After the last, `notices` tells of the pixels that had no reflectance."""
    count = 0
    for strip in strips:
        count += int(np.isnan(strip.scores[..., 0]).sum())
        yield strip
    if count:
        notices.append(uncalibrated(count, str(cube.path)))


def _collect(
    model: SensorModel,
    cube: CubeFile,
    strips: Iterator[MapStrip],
    files: MapFiles | None,
    notices: list[Notice],
    keep_layers: bool,
) -> Prediction:
    names = ["background" if model.target == "plume" or model.backdrop else "no data", *model.names]
    kept, signs, layers = [], np.zeros(2, dtype=int), slice(None if keep_layers else 0)
    for strip in files.passing(strips) if files else strips:
        signs += _signs(model, strip)
        scores, amounts = (each[..., layers].copy() for each in (strip.scores, strip.amounts))
        kept.append(strip._replace(scores=scores, amounts=amounts))
    whole = MapStrip(*map(np.concatenate, zip(*kept, strict=True)))
    if files:
        files.write_classes(whole.classes, whole.present, names)

    def by_name(keys: list[str], values: Any) -> dict[str, Any]:
        return dict(zip(keys, np.moveaxis(values, 2, 0), strict=False))

    return Prediction(
        *(whole.classes, names, cube.path),
        scores=by_name(model.names, whole.scores),
        amounts=by_name([model.names[gas] for gas in model.measured], whole.amounts),
        warnings=notices + _contrast_notices(model, cube, *signs),
        present=by_name(model.gases, whole.present),
    )


def _signs(model: SensorModel, strip: MapStrip) -> list[int]:
    """How many pixels that surely hold a gas have a positive amount, and how many a negative."""
    own = strip.classes[..., None] == np.array(model.measured, dtype=int) + 1
    amounts = strip.amounts[own & (strip.scores[..., model.measured] > _SURE_SIGMAS)]
    return [int((amounts > 0).sum()), int((amounts < 0).sum())]


def _contrast_notices(model: SensorModel, cube: CubeFile, right: int, wrong: int) -> list[Notice]:
    if wrong < max(right, _FEWEST_SURE):
        return []
    message = (
        f"Most of the plume in {cube.path} has negative amounts: it emits where it should absorb, "
        f"or the reverse. The model assumes a contrast of {model.sensing.light.contrast} K, which "
        "does not hold here, or the background holds gas. The amounts are wrong."
    )
    return [Notice("contrast-differs", message)]
