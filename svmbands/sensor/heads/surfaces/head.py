"""The head that gives each pixel of a surface, and each object, a class."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.image import Image
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import (
    FilteredInput,
    FoundObject,
    Layer,
    MapStrip,
    unknown_name,
)
from svmbands.sensor.heads.surfaces.objects import ObjectRule, found_objects
from svmbands.sensor.heads.surfaces.odds import ProbabilityCalibration
from svmbands.sensor.heads.surfaces.surface import SurfaceHead
from svmbands.solver.classifier import Classifier

_PIECE_VALUES = 400_000  # so many scores of pairs are computed at a time, to stay in the cache


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassHead(SurfaceHead):
    """The `Head` of classes. One that was stored before format 7 has no odds, and no `unknown`."""

    kind: ClassVar[str] = "classes"

    classes: list[str]
    classifier: Classifier
    odds: ProbabilityCalibration | None

    @property
    def has_unknown(self) -> bool:
        """Return whether the legend ends in `unknown`, as it does if the head has odds."""
        return self.odds is not None

    @property
    def has_novelty_test(self) -> bool:
        """Return whether it has a novelty test, by which it calls spectra `unknown`."""
        return self.novelty is not None

    @property
    def legend(self) -> list[str]:
        """Return the name for a pixel without a class, then the classes, then any `unknown`."""
        names = [self._blank_name, *self.classes]
        if self.has_unknown:
            names.append(unknown_name(self.classes))
        return names

    @property
    def layers(self) -> dict[str, Layer]:
        """Return the layer of scores, and that of probabilities if the head has odds."""
        keys = ("scores", "probabilities") if self.has_unknown else ("scores",)
        return dict.fromkeys(keys, Layer(self.legend[1:]))

    def verdicts(self, outputs: Floats) -> MapStrip:
        """Return each spectrum's class, scores and any probabilities. No data gives 0 and NaN."""
        classes = np.zeros(len(outputs), dtype=np.uint8)
        layers = {
            key: np.empty((len(each.names), len(outputs)), np.float32)
            for key, each in self.layers.items()
        }
        step = max(512, _PIECE_VALUES // max(len(self.classifier.intercepts), 50))
        for start in range(0, len(outputs), step):
            piece = slice(start, start + step)
            X = np.asarray(outputs[piece], dtype=float)
            piece_layers = [layer[:, piece] for layer in layers.values()]
            valid = has_data(X)
            if valid.all():
                classes[piece] = self._fill(X, *piece_layers)
            else:
                classes[piece] = valid * self._fill(np.where(valid[:, None], X, 0), *piece_layers)
                for layer in piece_layers:
                    layer[:, ~valid] = np.nan
        return MapStrip(classes, {key: layer.T for key, layer in layers.items()})

    def _fill(self, X: Floats, scores: Floats, probabilities: Floats | None = None) -> Ints:
        """Return the spectra's classes, and fill the layers of names × spectra in place."""
        count = len(self.classes)
        scores[:count], winner, margins = self.classifier.votes_and_margins(
            self.preprocessing.apply(X)
        )
        classes = winner + 1
        if self.odds and probabilities is not None:
            ratios = self.novelty.ratios(X) if self.novelty else np.zeros(len(X), np.float32)
            is_unknown = ratios > 1
            classes[is_unknown] = count + 1
            # `unknown` gets the highest score exactly where it is the verdict.
            scores[count] = ratios - 1 + count * is_unknown
            np.multiply(self.odds.probabilities(margins), ~is_unknown, out=probabilities[:count])
            probabilities[count] = is_unknown
        if self.backdrop:
            is_other = ~self.backdrop.holds(X)
            classes *= is_other
            if probabilities is not None:
                probabilities *= is_other
        return classes

    def _strips(self, image: Image) -> Iterator[slice]:
        return image.strips(share=2 + len(self.classes) // image.shape[2])

    def _by_object(self, view: FilteredInput, rule: ObjectRule) -> Iterator[MapStrip]:
        return super()._by_object(view, rule) if rule.by_mean else self._by_vote(view, rule)

    def _by_vote(self, view: FilteredInput, rule: ObjectRule) -> Iterator[MapStrip]:
        """Yield the map of single pixels, then add each object to the view by its pixels' votes."""
        parts = []
        for strip in self._by_pixel(view.image):
            parts.append(strip.classes)
            yield strip
        classes, count = np.vstack(parts), len(self.classes)

        def votes_of(numbers: Ints, core: Bools) -> Floats:
            votes = np.zeros((count + 1, numbers.max()))
            np.add.at(votes, (classes[core] - 1, numbers[core] - 1), 1)
            return votes

        # If no backdrop was learned, the unknown pixels are taken to be the backdrop.
        numbers, core = rule.numbered(
            (classes > 0) & ((classes <= count) | bool(self.backdrop)),
            lambda numbers, core: self._trained(1 + votes_of(numbers, core).argmax(axis=0)),
        )
        votes = votes_of(numbers, core)
        shares = votes[:-1] / votes[:-1].sum(axis=0).clip(1)
        assert rule.vote_odds is not None
        chances = rule.vote_odds.probabilities(shares.max(axis=0) - shares).max(axis=0)
        is_unknown = votes[-1] > votes[:-1].sum(axis=0)
        verdicts = np.where(is_unknown, count, shares.argmax(axis=0)) + 1
        names = [self.legend[each] for each in verdicts]
        view.objects.extend(found_objects(numbers, names, np.where(is_unknown, 1, chances)))

    def _classifier_of_means(self) -> Callable[[Floats], Ints]:
        return lambda means: self._trained(self._for_means().decide(means))

    def _trained(self, classes: Ints) -> Ints:
        """Return these classes with 0 for `unknown`, which may be just a stalk or a glint."""
        return np.where(classes > len(self.classes), 0, classes)

    def _blank_verdicts(self) -> MapStrip:
        unknown = len(self.classes) + 1
        rows = [np.full(unknown, np.nan), np.zeros(unknown), np.eye(unknown)[-1]]
        layers = dict.fromkeys(self.layers, np.array(rows, np.float32))
        return MapStrip(np.array([0, 0, unknown]), layers)

    def _described(self, found: FoundObject, layers: dict[str, Floats]) -> FoundObject:
        return replace(found, probability=float(layers["probabilities"].max()))
