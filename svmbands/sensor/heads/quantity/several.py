"""The head of several quantities, each of which has a head of its own on the same filters."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from svmbands.core.arrays import Floats
from svmbands.core.quantity import quantity_names
from svmbands.sensor.heads.base import FoundObject, Head, Layer, MapStrip
from svmbands.sensor.heads.quantity.head import QuantityHead
from svmbands.sensor.heads.surfaces.surface import SurfaceHead


@dataclass(frozen=True, eq=False, kw_only=True)
class QuantitiesHead(SurfaceHead):
    """The `Head` of several quantities. A spectrum is `outside` if it is so for any of them."""

    kind: ClassVar[str] = "quantities"
    has_unknown: ClassVar[bool] = True

    heads: list[QuantityHead]

    @property
    def has_novelty_test(self) -> bool:
        """Return whether the first quantity's head marks unfamiliar spectra."""
        return self.heads[0].has_novelty_test

    @property
    def legend(self) -> list[str]:
        """Return the legend that all the quantities share."""
        return self.heads[0].legend

    @property
    def layers(self) -> dict[str, Layer]:
        """Return the layers of a single quantity, each with a plane for every quantity."""
        headings = [head.heading for head in self.heads]
        return {key: each._replace(names=headings) for key, each in self.heads[0].layers.items()}

    def is_unlike_training(self, spectra: Floats, *, is_table: bool) -> bool:
        """Return whether the spectra are unlike the training data of every quantity."""
        return all(head.is_unlike_training(spectra, is_table=is_table) for head in self.heads)

    def verdicts(self, outputs: Floats) -> MapStrip:
        """Return every quantity's verdicts on these spectra, side by side."""
        return side_by_side([head.verdicts(outputs) for head in self.heads])

    def _as_trained(self, outputs: Floats) -> Floats:
        return outputs - self.heads[0].offsets

    def _for_means(self) -> "QuantitiesHead":
        first = self.heads[0].offsets
        heads = [replace(each, backdrop=None, offsets=each.offsets - first) for each in self.heads]
        return replace(self, heads=heads)

    def _blank_verdicts(self) -> MapStrip:
        return side_by_side([head._blank_verdicts() for head in self.heads])

    def _described(self, found: FoundObject, layers: dict[str, Floats]) -> FoundObject:
        figures = zip(*(layers[key].tolist() for key in ("values", "low", "high")), strict=True)
        return replace(found, quantities=dict(zip(quantity_heads(self), figures, strict=True)))


def joined_heads(heads: list[QuantityHead]) -> QuantityHead | QuantitiesHead:
    """Return one head for these quantities. The first finds the backdrop and objects for all."""
    first = heads[0]
    if len(heads) == 1:
        return first
    return QuantitiesHead(
        heads=[replace(each, backdrop=first.backdrop, objects=first.objects) for each in heads],
        preprocessing=first.preprocessing,
        training_range=first.training_range,
        novelty=first.novelty,
        backdrop=first.backdrop,
        objects=first.objects,
    )


def quantity_heads(head: Head) -> dict[str, QuantityHead]:
    """Return the head of each quantity by its name. A model of classes or gases has none."""
    heads = [head] if isinstance(head, QuantityHead) else []
    heads = head.heads if isinstance(head, QuantitiesHead) else heads
    return dict(zip(quantity_names([each.heading for each in heads]), heads, strict=True))


def side_by_side(strips: list[MapStrip]) -> MapStrip:
    """Return the verdicts of several quantities' heads as one, with a plane for each."""
    layers = {
        key: np.concatenate([each.layers[key] for each in strips], axis=-1)
        for key in strips[0].layers
    }
    return MapStrip(np.max([each.classes for each in strips], axis=0), layers)


def of_column(strip: MapStrip, column: int) -> MapStrip:
    """Return the verdicts with only one quantity's plane in each layer."""
    return strip._replace(layers={k: each[..., [column]] for k, each in strip.layers.items()})
