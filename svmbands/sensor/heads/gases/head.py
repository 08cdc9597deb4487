"""The part of a stored model that finds gases, names them and measures them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.image import Image
from svmbands.core.notice import Notice
from svmbands.core.numerics import median
from svmbands.errors import InputError
from svmbands.gas.detection.clear_cells import NoZero
from svmbands.gas.detection.stray_gas import thickest_plume
from svmbands.gas.frames.registration import camera_moved
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import FilteredInput, Layer, Mapper, MapStrip, unknown_name
from svmbands.sensor.heads.gases.fitted import FittedGases
from svmbands.sensor.heads.gases.plume_map import PlumeMap
from svmbands.sensor.heads.gases.reference import FrameReference, checked_reference
from svmbands.sensor.heads.gases.row_map import RowMap, refuse_gas_in_rows
from svmbands.sensor.inputs import Inputs
from svmbands.sensor.training_range import TrainingRange

_SURE_SIGMAS = 6  # plume-free pixels hardly ever score this, so the sign of the amount is the gas's
_FEWEST_SURE = 20  # pixels
_OTHER_UNIT = 5  # as a ratio; sun and ground change reflected light by less


@dataclass(frozen=True, eq=False)
class GasHead(FittedGases):
    """The `Head` of gases. It checks the inputs, and maps them by what was fitted in training."""

    kind: ClassVar[str] = "gases"
    needs_whole_frames: ClassVar[bool] = True
    has_unknown: ClassVar[bool] = True
    finds_objects: ClassVar[bool] = False

    training_range: TrainingRange | None

    @property
    def legend(self) -> list[str]:
        """Return the names for the background, each gas, and `unknown`."""
        return ["background", *self.gases, unknown_name(self.gases)]

    @property
    def layers(self) -> dict[str, Layer]:
        """Return the layers of scores, pooled scores, amounts, and where each gas is present."""
        contrast = self.radiance_model.contrast
        unit = f"in ppm m {self.radiance_model.path}" + (
            f", at a contrast of {contrast:g} K" if contrast else ""
        )
        measured = [self.gases[gas] for gas in self.measured]
        return {
            "scores": Layer(self.legend[1:]),
            "pooled_scores": Layer(self.gases),
            "amounts": Layer(measured, is_written=bool(measured), note=unit),
            "present": Layer(self.gases, is_written=len(self.gases) > 1),
        }

    def check(self, given: Inputs, model_name: str) -> None:
        """Refuse white and dark references, and tables beside cubes or for a model of cubes."""
        if (given.tables or given.plume_free_tables) and not self.alarms.on_table:
            fault = "takes cubes, as it was trained on. For tables, train it on a table"
        elif (given.tables or given.plume_free_tables) and (given.cubes or given.plume_free):
            fault = "takes either tables or cubes at a time, and a background of the same kind"
        elif any(given.references):
            fault = "needs radiance. Omit the white and dark references"
        else:
            return
        raise InputError(f"{model_name} is a model of gases, and {fault}.")

    def is_unlike_training(self, spectra: Floats, *, is_table: bool) -> bool:
        """Return whether the spectra differ from the training range by more than weather does."""
        known = self.training_range
        if known is None or not known.differs(spectra, weather=True):
            return False
        # A map made from logarithms does not depend on the gain. It is refused only for a ratio so
        # far from 1 that the data may be another physical quantity.
        return (
            self.radiance_model.two_sided
            or not 1 / _OTHER_UNIT < known.ratio(spectra) < _OTHER_UNIT
        )

    def decide(self, outputs: Floats) -> Ints:
        """Return the class, counted from 1, that the classifier gives each residual spectrum."""
        return 1 + self.classifier.predict(self.preprocessing.apply(outputs))

    def mapper(self, views: list[FilteredInput], backgrounds: list[FilteredInput]) -> Mapper:
        """Return a mapper for frames against their reference image, or for tables if no frames."""
        if not views:
            return partial(self._rows, backgrounds)
        return partial(self._strips, checked_reference(self, views, backgrounds))

    def _rows(self, backgrounds: list[FilteredInput], view: FilteredInput) -> Iterator[MapStrip]:
        """Yield the verdicts on a table's rows as one strip, after checking the plume-free rows."""

        def signal(of: FilteredInput) -> Floats:
            return self.radiance_model.signal(of.image).view(1)[:, 0]

        for each in backgrounds:
            refuse_gas_in_rows(self, each.path, signal(each))
        plume_free = np.vstack(list(map(signal, backgrounds))) if backgrounds else None
        if plume_free is not None and not len(plume_free := plume_free[has_data(plume_free)]):
            raise InputError(f"{backgrounds[0].path} has no row with data in the model's bands.")
        rows = RowMap.fit(self, plume_free)
        if rows.lacks_zero(signal(view)):
            raise InputError(
                f"Most rows of {view.path} read as less than no gas, so the zero does not hold for "
                "them. Give plume-free spectra of the same day with --background."
            )
        view.limits.update(rows.limits())
        yield rows.layers(signal(view))

    def _strips(self, reference: FrameReference, view: FilteredInput) -> Iterator[MapStrip]:
        """Yield the strips of a frame's map, and add its limits and notices to the view."""
        view.notices.extend(reference.notices)
        background, steady_limits = reference.background, reference.steady_limits or {}
        frame = self.radiance_model.signal(view.image).cached()
        if background and not (background := background.aligned_with(frame)):
            view.notices.append(camera_moved(str(view.path)))
            steady_limits = {}
        try:
            plume_map, least_score = PlumeMap.fit(self, frame, background, view.clear), 0.0
        except NoZero as error:
            if self.can_reject_other_changes or not self.alarms.moving or view.clear is not None:
                raise InputError(f"{view.path} {error}") from None
            plume_map, least_score = self._against_own_level(view, frame, error)
        for gas, limit in plume_map.limits(least_score).items():
            view.limits[gas] = max(limit, steady_limits.get(gas, 0))
        if unseen := [gas for gas, limit in view.limits.items() if np.isinf(limit)]:
            lacks_plume_free = background is None or bool(steady_limits)
            view.notices.append(_no_limit(view.path, unseen, stands_alone=lacks_plume_free))
        positive = negative = 0
        for strip in plume_map.strips():
            amounts = strip.layers["amounts"]
            is_marked = strip.classes[..., None] == np.array(self.measured, dtype=int) + 1
            scores = strip.layers["scores"][..., self.measured]
            sure = amounts[is_marked & (scores > _SURE_SIGMAS)]
            positive += int((sure > 0).sum())
            negative += int((sure < 0).sum())
            # At a plume's thin edge, it is only noise that takes an amount below zero.
            is_negative = is_marked & (amounts < 0)
            amounts[is_negative] = np.where(scores[is_negative] > plume_map.threshold, np.nan, 0)
            yield strip
        if negative >= max(positive, _FEWEST_SURE):
            view.notices.append(self._other_contrast(view.path))

    def _against_own_level(
        self, view: FilteredInput, frame: Image, error: NoZero
    ) -> tuple[PlumeMap, float]:
        """Return the map of a frame against its own usual level, which may be gas or other ground.

        The frame is refused unless a plume stands out of that level. The second result is the score
        of the level plus the alarm threshold, since less gas than that may lie anywhere.
        """
        assert self.training is not None
        unanchored = replace(self, training=None)
        plume_map = PlumeMap.fit(unanchored, frame, None)
        model = plume_map.detector.model
        if not thickest_plume(model.sample, None, unanchored.detector_settings).thickness:
            raise InputError(f"{view.path} {error}")
        level = median(model.signal) - self.training.mean
        reading = float(np.abs(level @ plume_map.detector.filters.weights).max())
        contrasts = ", ".join(f"{gas} {each:.3g}" for gas, each in plume_map.limits().items())
        message = (
            f"The usual level of {view.path} reads as gas beside the training data, and so few "
            "bands cannot tell that from other ground or light. The map and its amounts show what "
            f"stands out of that level, from {contrasts} on. The stated limit also counts the "
            "level. If a part is known to be free of gas, mark it with --clear."
        )
        view.notices.append(Notice("zero-unknown", message))
        return plume_map, plume_map.threshold + reading

    def _other_contrast(self, cube: Path) -> Notice:
        contrast = self.radiance_model.contrast
        message = (
            f"Most of the plume in {cube} emits where it should absorb, or the reverse, and has no "
            f"amounts. The model's contrast of {contrast} K does not hold here, or the background "
            "holds gas. Check the background, or train with this scene's contrast."
        )
        return Notice("contrast-differs", message)


def _no_limit(cube: Path, gases: list[str], *, stands_alone: bool) -> Notice:
    message = (
        f"Over the ground of {cube}, no amount of {' or '.join(gases)} would show in nine of ten "
        "pixels, so an empty map does not mean clean air."
    )
    if stands_alone:
        message += " Give a plume-free cube with --background, or a mask with --clear."
    return Notice("no-limit", message)
