"""What every kind of input tells the rest of the package."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from svmbands.config.mistakes import Mistakes, suggest
from svmbands.config.settings import MAX_CLASSES, Settings
from svmbands.core.bands import Bands
from svmbands.core.class_spectra import Reference
from svmbands.core.notice import Notice
from svmbands.core.provenance import Reading
from svmbands.core.quantity import looks_measured
from svmbands.errors import InputError
from svmbands.files.refs import FileRef, Stamp

# Some config keys apply only to some inputs. Tables, specimens and scenes all take these.
SURFACE_KEYS = ("preprocess", "split.test", "split.repeats", "split.folds", "sensor.unknown_rate")
SPECTRUM = "spectrum"  # the target of a study without labels, and the name of its only class


class Source(Protocol):
    """What one loading job reads: a release, plume-free cubes, a scene, specimens or a table."""

    @property
    def stamps(self) -> list[Stamp]:
        """Return the stamps of the source's files, which change when a file does."""


@dataclass(frozen=True)
class TaskChoice:
    """The names of a sampling and a target in `tasks.registry`, and the sampling's arguments."""

    sampling: str
    target: str
    settings: dict[str, Any]

    @property
    def is_quantity(self) -> bool:
        """Return whether the target is a measured quantity."""
        return self.target == "quantity"

    @property
    def is_unlabelled(self) -> bool:
        """Return whether the bands are to rebuild the whole spectrum, for want of labels."""
        return self.target == SPECTRUM


@dataclass(frozen=True)
class Input:
    """A config's input, checked by its files' headers. Any part with a mistake is left out."""

    task: TaskChoice
    takes: tuple[str, ...]  # which of the input-specific keys in `study.checks` it accepts
    splits: tuple[str, ...]  # the values of split.by that it allows; `auto` takes the first
    # The harm that any other split.by would do. It is empty if the input merely lacks the data.
    split_fault: str = ""
    scaling: str = "band"  # the default of standardize
    classes: list[str] = field(default_factory=list)  # for quantities: one, named by their headings
    quantities: list[str] = field(default_factory=list)  # the headings, where columns hold them
    bands: Bands | None = None
    n_values: int | None = None  # spectra × bands, if that is known before they are loaded
    bad: list[int] = field(default_factory=list)  # the bands known to be bad before any is loaded
    unknown: list[int] = field(default_factory=list)  # bands for which no result can be computed
    sources: dict[str, Source] = field(default_factory=dict)  # by an id that is fit for paths
    job_settings: dict[str, Any] = field(default_factory=dict)  # for its own rules, by name
    references: dict[str, Reference] = field(default_factory=dict)  # spectra to draw, by class
    other_files: list[FileRef] = field(default_factory=list)  # that were read, beside the sources'
    simulated: bool = False
    computed: bool = False  # its classes are made from spectra, and not measured
    test_cubes: list[str] = field(default_factory=list)  # the names of those in split.test
    untested: list[str] = field(default_factory=list)  # the classes that split.test lacks
    reading: Reading = field(default_factory=Reading)
    notices: list[Notice] = field(default_factory=list)


def task_choice(
    sampling: str, settings: Settings, *, is_quantity: bool, is_unlabelled: bool = False
) -> TaskChoice:
    """Return the task of a study of surfaces."""
    target = SPECTRUM if is_unlabelled else "quantity" if is_quantity else "classes"
    return TaskChoice(sampling, target, {"preprocess": settings.preprocess})


def refuse_values_as_classes(labels: list[str], name: str) -> None:
    """Refuse a column of labels, headed `name`, that looks like a measured quantity."""
    if looks_measured(labels):
        raise InputError(
            f"The label {name!r} holds {len(set(labels))} different numbers, as a quantity does. "
            f"To measure it, write 'value: {name}' in place of 'label'."
        )


def check_ignored(key: str, names: list[str], ignore: list[str], mistakes: Mistakes) -> None:
    """Note a mistake for each class to ignore that is not among these names."""
    for name in ignore:
        if name not in names:
            mistakes.add(f"{key}.ignore", f"no class is {name!r}. {suggest(name, names)}")


def chosen_classes(key: str, names: list[str], ignore: list[str], mistakes: Mistakes) -> list[str]:
    """Return the names that are not ignored, and refuse too few or too many classes."""
    check_ignored(key, names, ignore, mistakes)
    classes = [name for name in names if name not in ignore]
    if len(classes) < 2:
        raise InputError(f"The classes are {classes}. At least two are needed.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"There are {len(classes)} classes, and the limit is {MAX_CLASSES}. Check that "
            f"these are the labels, or leave some out with {key}.ignore. If they are a "
            f"quantity, give them as '{'values' if key == 'scene' else 'value'}'."
        )
    return classes


def require_every_class(found: dict[str, int], where: str) -> None:
    """Refuse a class whose count of usable spectra in `found` is zero."""
    for name, count in found.items():
        if not count:
            raise InputError(
                f"Class {name!r} has no spectrum with data in every band in {where}. Leave it "
                "out with 'ignore', or its empty bands with bands.exclude."
            )
