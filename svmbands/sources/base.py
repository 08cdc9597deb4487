"""What every kind of input tells the rest of the package."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from svmbands.config.mistakes import Mistakes, suggest
from svmbands.config.settings import MAX_CLASSES
from svmbands.core.bands import Bands
from svmbands.core.notice import Notice
from svmbands.core.pixels import Target
from svmbands.core.provenance import Reading
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.files.refs import Stamp
from svmbands.io.limits import listing
from svmbands.sources.gases.spectra import Gas

CLEAR = "clear"


class Source(Protocol):
    """What one loading job reads: a release, plume-free cubes, a scene, specimens or a table."""

    @property
    def stamps(self) -> list[Stamp]: ...


@dataclass(frozen=True)
class Input:
    """A config's input, checked by its files' headers. What has a mistake is left out."""

    target: Target
    splits: tuple[str, ...]  # the values of split.by that it allows; `auto` takes the first
    scaling: str  # the default of standardize
    classes: list[str] = field(default_factory=list)
    bands: Bands | None = None
    bad: list[int] = field(default_factory=list)  # the bands that are known beforehand to be so
    sources: dict[str, Source] = field(default_factory=dict)  # by an id that is fit for paths
    figures: list[str] = field(default_factory=list)  # "plume" for each class, "map" or "masks"
    simulated: bool = False
    simulated_frames: list[str] = field(default_factory=list)  # what the workflow has to make
    gases: dict[str, Gas | None] = field(default_factory=dict)  # with their spectra, where known
    contrast: float | None = None  # in kelvin, if the input states one
    computed: bool = False  # the gases are put into plume-free pixels, not released
    specimen: Literal["cube", "group"] | None = None  # what gets one decision of its own
    test_cubes: list[str] = field(default_factory=list)  # the names of those in split.test
    untested: list[str] = field(default_factory=list)  # the classes that it lacks
    reading: Reading = field(default_factory=Reading)
    notices: list[Notice] = field(default_factory=list)


def gas_classes(key: str, gases: list[str], mistakes: Mistakes) -> list[str]:
    """A lone gas is told from plume-free pixels."""
    if gases == [CLEAR]:
        mistakes.add(key, f"a lone gas is paired with {CLEAR!r}, so it needs another name.")
    if not gases:
        mistakes.add(key, "give at least one chemical.")
    return [*gases, CLEAR] if len(gases) == 1 else gases


def chosen_classes(key: str, names: list[str], ignore: list[str], mistakes: Mistakes) -> list[str]:
    for name in ignore:
        if name not in names:
            mistakes.add(f"{key}.ignore", f"no class is {name!r}. {suggest(name, names)}")
    classes = [name for name in names if name not in ignore]
    if len(classes) < 2:
        raise InputError(f"The classes are {classes}. At least two are needed.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"There are {len(classes)} classes, and the limit is {MAX_CLASSES}. Check that "
            f"these are the labels, or leave some out with {key}.ignore."
        )
    return classes


def spellings(names: list[str]) -> list[list[str]]:
    """The sets of names that differ only in letter case."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        alike.setdefault(folded(name), []).append(name)
    return [each for each in alike.values() if len(each) > 1]


def similar_names(names: list[str], noun: str) -> list[Notice]:
    twins = [" and ".join(map(repr, each)) for each in spellings(names)]
    message = (
        f"The {noun} names {listing(twins, 5)} differ only in letter case, and count as "
        "different. If they mean the same, spell them alike."
    )
    return [Notice("similar-names", message)] if twins else []


def require_every_class(found: dict[str, int], where: str) -> None:
    for name, count in found.items():
        if not count:
            raise InputError(
                f"Class {name!r} has no spectrum with data in every band in {where}. Leave it "
                "out with 'ignore', or its empty bands with bands.exclude."
            )
