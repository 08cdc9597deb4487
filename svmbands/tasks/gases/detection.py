"""End-to-end figures for gases: the stored model on held-out cubes, run as `predict` runs it."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmbands.analysis.dataset import Dataset
from svmbands.analysis.results import Curve
from svmbands.core.arrays import Ints
from svmbands.core.image import Image
from svmbands.core.pixels import BackgroundSample
from svmbands.core.progress import counted
from svmbands.core.seeds import named_seed
from svmbands.files.images import open_through
from svmbands.files.refs import CubeRef
from svmbands.gas.frames.background import Background
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.implant import Puffs
from svmbands.sensor.heads.gases.head import GasHead
from svmbands.sensor.heads.gases.plume_map import PlumeMap
from svmbands.sensor.heads.gases.reference import estimate_reference
from svmbands.sensor.heads.gases.row_map import RowMap
from svmbands.sensor.model import SensorModel
from svmbands.sources.gases.gas_source import GasSource
from svmbands.tasks.gases.data import GasData
from svmbands.tasks.gases.limits import held_out_limits
from svmbands.tasks.gases.mixtures import assess_mixtures
from svmbands.tasks.gases.results import Detection, Limits

_log = logging.getLogger(__name__)
_PUFF_PIXELS = 2000  # for each gas; enough to estimate a share to about a percentage point
_AMOUNTS = 10  # for each row of a table
_MOST_MAPS = 4  # of one cube for one gas, which is enough for all but tiny cubes


def assess_detection(
    models: list[SensorModel],
    data: Dataset[GasData],
    curve: Curve,
    sources: list[GasSource],
    seed: int,
) -> list[Detection]:
    """Return what each model finds in the held-out cubes, with its detection limits."""
    limits = held_out_limits(data, curve, [model.filters for model in models])
    pairs = zip(models, limits, strict=True)
    return [
        _detection(model, model_limits, data, curve, sources, seed) for model, model_limits in pairs
    ]


def _detection(
    model: SensorModel,
    limits: Limits,
    data: Dataset[GasData],
    curve: Curve,
    sources: list[GasSource],
    seed: int,
) -> Detection:
    """Return what one model finds in the held-out cubes, or in a table's held-out rows."""
    head = model.head
    assert isinstance(head, GasHead)
    kept = data.task_data.with_filters(model.filters.within(data.used))
    pixels = data.pixels
    physics, n_gases = kept.physics, len(kept.physics.gases)
    tested = {sample.file: sample for sample in kept.clear if sample.is_test.any()}
    files = sorted({*tested, *pixels.file[data.is_test].tolist()})
    clear_classes: list[Ints] = []
    mapped: list[list[Ints]] = [[] for _ in (*physics.gases, *physics.interferents)]
    files = [] if head.alarms.on_table else files
    frames = counted(_frames(model, head, sources, files), "Detection: mapping cube", len(files))
    if head.alarms.on_table:
        clear_classes, mapped = _on_rows(head, tested[0], [*physics.gases, *physics.interferents])
    for file, frame, background in frames:
        classes = _classes(head, frame, background)
        for gas in range(0 if physics.computed else n_gases):
            is_plume = data.is_test & (pixels.file == file) & (pixels.label == gas)
            mapped[gas].append(classes[pixels.row[is_plume], pixels.column[is_plume]])
        if sample := tested.get(file):
            clear_classes.append(classes[sample.row, sample.column][sample.is_test])
            for index, absorber in enumerate([*physics.gases, *physics.interferents]):
                if absorber and (physics.computed or index >= n_gases):
                    draw = named_seed(seed, absorber.name, str(file))
                    wanted = _PUFF_PIXELS / len(tested)
                    mapped[index] += _under_puffs(
                        head, frame, background, sample, absorber, wanted, draw
                    )
    plume_classes = [np.concatenate(each) for each in mapped]
    alarms = np.concatenate(clear_classes) > 0
    _log.info("Detection: mapped %d held-out cube(s)", len(files))
    return Detection(
        physics=physics,
        moving=head.alarms.moving,
        on_table=head.alarms.on_table,
        threshold=head.alarms.threshold(not head.alarms.moving),
        false_pixels=float(alarms.mean()),
        clear_pixels=len(alarms),
        training_clear_pixels=sum(int((~sample.is_test).sum()) for sample in data.task_data.clear),
        found=[float((each > 0).mean()) for each in plume_classes],
        named=[float((each == gas + 1).mean()) for gas, each in enumerate(plume_classes[:n_gases])],
        plume_pixels=[len(each) for each in plume_classes],
        limits=limits,
        mixtures=assess_mixtures(data, curve, model.filters),
    )


def _on_rows(
    head: GasHead, sample: BackgroundSample, absorbers: list[Absorber | None]
) -> tuple[list[Ints], list[list[Ints]]]:
    """Return the classes that the held-out rows are given, without and with each absorber.

    Each absorber is added in several amounts across its span. Class 0 means no alarm.
    """
    rows, signal = RowMap.fit(head, None), sample.signal[sample.is_test]

    def called(absorber: Absorber | None, amount: float = 0) -> Ints:
        change = (
            head.radiance_model.change(absorber.depth(amount), signal, rows.zero) if absorber else 0
        )
        classes = rows.layers(signal + change).classes[:, 0]
        return np.where(classes > len(head.gases), 0, classes)

    return [called(None)], [
        [called(each, amount) for amount in np.geomspace(*each.span, _AMOUNTS)]
        for each in absorbers
        if each and each.span
    ]


def _frames(
    model: SensorModel, head: GasHead, sources: list[GasSource], files: list[int]
) -> Iterator[tuple[int, Image, Background | None]]:
    """Yield the number, the frame and any reference image of each of these files.

    The files are numbered through all the sources.
    """
    if not files:
        return
    first = 0

    def signal(cube: CubeRef) -> Image:
        return head.radiance_model.signal(open_through(cube, model.bands, model.filters))

    def subtract(frames: list[Image], plume_free: list[Image]) -> Background | None:
        return None if head.alarms.moving else estimate_reference(head, frames, plume_free)

    for source in sources:
        frame_numbers = [file - first for file in files if 0 <= file - first < len(source.frames)]
        held = source.test_frames(frame_numbers, signal, subtract)
        for file, (frame, background) in zip(frame_numbers, held, strict=True):
            frame = frame.cached()
            yield first + file, frame, background and background.aligned_with(frame)
        first += len(source.frames)


def _classes(head: GasHead, frame: Image, background: Background | None) -> Ints:
    """Return the frame's map of gases, in which `unknown` is 0 since it raises no alarm.

    Unlike `predict`, it does not check the frame's zero against the training data.
    """
    plume_map = PlumeMap.fit(replace(head, training=None), frame, background)
    classes = np.vstack([strip.classes for strip in plume_map.strips()])
    return np.where(classes > len(head.gases), 0, classes)


def _under_puffs(
    head: GasHead,
    frame: Image,
    background: Background | None,
    sample: BackgroundSample,
    absorber: Absorber,
    wanted: float,
    seed: int,
) -> list[Ints]:
    """Return the classes that the map shows at test pixels under simulated puffs of an absorber.

    Puffs are put into the frame afresh until `wanted` pixels are covered, or `_MOST_MAPS` are made.
    """
    radiance_model, found = head.radiance_model, list[Ints]()
    rows = sample.row[sample.is_test]
    columns = sample.column[sample.is_test]
    while sum(map(len, found)) < wanted and len(found) < _MOST_MAPS:
        puffs = Puffs.scattered(absorber, frame.shape, rows, columns, seed + len(found))
        classes = _classes(
            head, puffs.over(frame, radiance_model, radiance_model.usual(sample.signal)), background
        )
        found.append(classes[rows, columns][puffs.squared_distances(rows, columns) <= 1])
    return found
