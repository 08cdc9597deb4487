"""What a source of gases offers, so that its test frames can be mapped as `predict` maps them."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeAlias

from svmbands.core.image import Image
from svmbands.files.refs import CubeRef
from svmbands.gas.frames.background import Background

Signal: TypeAlias = Callable[[CubeRef], Image]  # a cube through the sensor, as it is worked on
# From a release's frames and its plume-free cubes, what a model subtracts, if anything.
Subtract: TypeAlias = Callable[[list[Image], list[Image]], Background | None]
HeldOutFrame: TypeAlias = tuple[Image, Background | None]


class GasSource(Protocol):
    @property
    def frames(self) -> list[CubeRef]: ...

    def held_out(
        self, files: list[int], signal: Signal, subtract: Subtract
    ) -> Iterator[HeldOutFrame]: ...
