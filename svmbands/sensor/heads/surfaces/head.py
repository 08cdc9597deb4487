"""The head that gives each pixel of a surface, and each object, a class."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.core.image import Image
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.base import Layer, Mapper, MapStrip, View, by_pixel, unknown_name
from svmbands.sensor.heads.surfaces.backdrop import Backdrop
from svmbands.sensor.heads.surfaces.novelty import Novelty
from svmbands.sensor.heads.surfaces.objects import ObjectMeans, ObjectRule, found_objects
from svmbands.sensor.heads.surfaces.odds import Odds
from svmbands.sensor.inputs import Inputs
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier

_PIECE_VALUES = 400_000  # of the pairs' scores at a time, which then stay in the cache


@dataclass(frozen=True, eq=False)
class ClassHead:
    """A `Head`. One that was stored before format 7 has no odds, and no `unknown`."""

    kind: ClassVar[str] = "classes"
    needs_whole_frames: ClassVar[bool] = False

    classes: list[str]
    preprocessing: Preprocessing
    classifier: Classifier
    training_range: TrainingRange | None
    backdrop: Backdrop | None
    odds: Odds | None
    novelty: Novelty | None  # None if nothing is to be rejected
    objects: ObjectRule | None

    @property
    def has_unknown(self) -> bool:
        return self.odds is not None

    @property
    def finds_objects(self) -> bool:
        return self.objects is not None

    @property
    def legend(self) -> list[str]:
        first = "background" if self.backdrop else "no data"
        return [first, *self.classes, *[unknown_name(self.classes)] * self.has_unknown]

    @property
    def layers(self) -> dict[str, Layer]:
        keys = ("scores", "probabilities")[: 1 + self.has_unknown]
        return dict.fromkeys(keys, Layer(self.legend[1:]))

    def check(self, given: Inputs, model_name: str) -> None:
        given.refuse_gas_options()

    def is_unlike_training(self, spectra: Floats, *, is_table: bool) -> bool:
        known = self.training_range
        return bool(known and known.refuses(spectra, is_table=is_table, flags=self.has_unknown))

    def decide(self, outputs: Floats) -> Ints:
        return self.verdicts(outputs).classes

    def verdicts(self, outputs: Floats) -> MapStrip:
        """For spectra × channels, each on its own."""
        classes = np.zeros(len(outputs), dtype=np.uint8)
        layers = {
            key: np.empty((len(each.names), len(outputs)), np.float32)
            for key, each in self.layers.items()
        }
        step = max(512, _PIECE_VALUES // max(len(self.classifier.intercepts), 50))
        for start in range(0, len(outputs), step):
            piece = slice(start, start + step)
            X = np.asarray(outputs[piece], dtype=float)
            own = [layer[:, piece] for layer in layers.values()]
            valid = has_data(X)
            if valid.all():
                classes[piece] = self._fill(X, *own)
            else:
                classes[piece] = valid * self._fill(np.where(valid[:, None], X, 0), *own)
                for layer in own:
                    layer[:, ~valid] = np.nan
        return MapStrip(classes, {key: layer.T for key, layer in layers.items()})

    def mapper(self, views: list[View], backgrounds: list[View]) -> Mapper:
        def strips(view: View) -> Iterator[MapStrip]:
            if self.objects is None or view.is_table:
                return self._by_pixel(view.image)
            return (self._by_mean if self.objects.by_mean else self._by_vote)(view, self.objects)

        return strips

    def _fill(self, X: Floats, scores: Floats, probabilities: Floats | None = None) -> Ints:
        """The layers are names × spectra. Gives the classes."""
        count = len(self.classes)
        scores[:count], winner, margins = self.classifier.contest(self.preprocessing.apply(X))
        classes = winner + 1
        if self.odds and probabilities is not None:
            ratios = self.novelty.ratios(X) if self.novelty else np.zeros(len(X), np.float32)
            is_unknown = ratios > 1
            classes[is_unknown] = count + 1
            scores[count] = ratios - 1 + count * is_unknown  # it has the most votes just if it wins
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

    def _by_pixel(self, image: Image) -> Iterator[MapStrip]:
        return by_pixel(image, self._strips(image), self.verdicts)

    def _by_vote(self, view: View, rule: ObjectRule) -> Iterator[MapStrip]:
        parts = []
        for strip in self._by_pixel(view.image):
            parts.append(strip.classes)
            yield strip
        classes, count = np.vstack(parts), len(self.classes)
        # Without a known backdrop, that is what is unknown.
        numbers, core = rule.numbered((classes > 0) & ((classes <= count) | bool(self.backdrop)))
        votes = np.zeros((count + 1, numbers.max()))
        np.add.at(votes, (classes[core] - 1, numbers[core] - 1), 1)
        shares = votes[:-1] / votes[:-1].sum(axis=0).clip(1)
        assert rule.vote_odds is not None
        chances = rule.vote_odds.probabilities(shares.max(axis=0) - shares).max(axis=0)
        is_unknown = votes[-1] > votes[:-1].sum(axis=0)
        verdicts = np.where(is_unknown, count, shares.argmax(axis=0)) + 1
        names = [self.legend[each] for each in verdicts]
        view.objects.extend(found_objects(numbers, names, np.where(is_unknown, 1, chances)))

    def _by_mean(self, view: View, rule: ObjectRule) -> Iterator[MapStrip]:
        """Each object's pixels get the verdict on its mean spectrum."""
        image, unknown = view.image.cached(), len(self.classes) + 1
        strips = list(self._strips(image))
        found = ObjectMeans.of(image, strips, rule, self.backdrop)
        numbers, means = found.numbers, found.means

        verdicts, layers = replace(self, backdrop=None).verdicts(means)
        names = [self.legend[each] for each in verdicts]
        view.objects.extend(found_objects(numbers, names, layers["probabilities"].max(axis=1)))
        # Before the objects' own rows: no data, the backdrop, and what is part of no object.
        classes = np.append([0, 0, unknown], verdicts).astype(np.uint8)
        firsts = np.array(
            [np.full(unknown, np.nan), np.zeros(unknown), np.eye(unknown)[-1]], np.float32
        )
        layers = {key: np.vstack([firsts, each]) for key, each in layers.items()}
        for places in map(found.places, strips):
            yield MapStrip(classes[places], {key: each[places] for key, each in layers.items()})
