"""What `svmbands inspect --plot` shows of one file."""

from dataclasses import dataclass, field

from svmbands.core.arrays import Floats, Ints
from svmbands.core.bands import Bands


@dataclass(frozen=True, eq=False)
class FilePreview:
    """What is drawn of one file.

    A cube has a picture and spectra, labels have a picture or outlines, and a table has only
    spectra.
    """

    name: str
    picture: Floats | Ints | None = None  # a cube's mean over its bands, or the labels
    step: int = 1  # the picture holds every step-th row and column
    spectra: Floats | None = None
    bands: Bands | None = None
    simulated: bool = False
    outlines: dict[str, list[Floats]] = field(default_factory=dict)  # x and y of shapes, by class
