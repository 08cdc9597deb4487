"""What a source of gases offers, so that its test frames can be mapped as `predict` maps them."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeAlias

from svmbands.core.image import Image
from svmbands.files.refs import CubeRef
from svmbands.gas.frames.background import Background

Signal: TypeAlias = Callable[[CubeRef], Image]  # gives a cube as the sensor's model works on it
# Given a release's frames and plume-free cubes, it returns any background that a model subtracts.
Subtract: TypeAlias = Callable[[list[Image], list[Image]], Background | None]
HeldOutFrame: TypeAlias = tuple[Image, Background | None]


class GasSource(Protocol):
    """A source whose frames can be held out and mapped."""

    @property
    def frames(self) -> list[CubeRef]:
        """Return the cubes that give pixels, in the order in which they are numbered."""

    def test_frames(
        self, files: list[int], signal: Signal, subtract: Subtract
    ) -> Iterator[HeldOutFrame]:
        """Yield the frames that `files` numbers, each with the background to subtract, if any."""
