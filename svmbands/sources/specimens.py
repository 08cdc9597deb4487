"""The `specimens` input: one cube a specimen, from folders or a sample sheet."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import isnan
from pathlib import Path

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import (
    CubeSettings,
    GivenSplitSettings,
    ImageSettings,
    Settings,
    SheetSettings,
    SpecimenSettings,
)
from svmbands.core.arrays import Floats
from svmbands.core.notice import Notice
from svmbands.core.text import folded, natural_key
from svmbands.errors import InputError
from svmbands.files.calibration import reading_of, with_references
from svmbands.files.copies import originals
from svmbands.files.headers import Headers
from svmbands.files.paths import anchor, expand, expand_one
from svmbands.files.patterns import file_for, is_pattern
from svmbands.files.refs import CubeRef, FileRef, stamps
from svmbands.io.cube import CubeFile
from svmbands.io.labels import read_labels
from svmbands.io.limits import listing
from svmbands.io.sheet import read_sheet
from svmbands.sources.base import (
    SURFACE_KEYS,
    Input,
    chosen_classes,
    refuse_values_as_classes,
    task_choice,
)
from svmbands.sources.given_split import check_groups_stay_whole, cubes_to_test, rows_to_test
from svmbands.sources.quantities import as_one_class, missing_value_notices, read_quantities
from svmbands.sources.specimen_pixels import Specimen, SpecimenSource
from svmbands.sources.spelling import Spelling

_MOST_SPECIMENS = 5000  # each then still gives a dozen pixels of 200 bands
_SPECIMENS_A_JOB = 50  # starting a job costs as much as loading a few
_FEWEST_TRAINING = 2  # of a class, so that cross-validation can hold one out whole


@dataclass(frozen=True)
class _Entry:
    """A specimen as the config or the sheet lists it."""

    ref: CubeRef
    cube: CubeFile
    label: str
    group: str
    where: str  # for messages
    is_test: bool = False
    cells: dict[str, str] = field(default_factory=dict)  # the sheet's other columns
    values: tuple[float, ...] = ()  # of the quantities


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    """Return the checked `specimens` input, with a source for each batch of specimens."""
    section = settings.specimens
    test = settings.split.test
    headers = Headers(folder, mistakes)
    assert section is not None
    found = Input(
        task=task_choice(
            "specimens", settings, is_quantity=bool(section.sheet and section.sheet.value)
        ),
        takes=("calibration", *SURFACE_KEYS),
        splits=("group",) if section.sheet and section.sheet.group else ("cube", "group"),
        split_fault="would split a specimen or group",
    )
    if bool(section.cubes) == bool(section.sheet):
        mistakes.add("specimens", "give either 'cubes', with a glob for each class, or a 'sheet'.")
        return found
    entries = list[_Entry]()
    sheets, missing = list[FileRef](), list[Notice]()
    names = list(section.cubes)
    for name, globs in section.cubes.items():
        key = f"specimens.cubes.{name}"
        cubes = (
            []
            if name in section.ignore
            else headers.cubes(key, globs, _masks_among(globs, section.mask, folder))
        )
        entries += [_Entry(ref, cube, name, ref.name, key) for ref, cube in cubes]
    with mistakes.under("specimens.sheet"):
        if section.sheet:
            sheets, entries, names, missing = _from_sheet(section, section.sheet, test, headers)
            if section.sheet.value:
                found, names = replace(found, quantities=names), [as_one_class(names)]
    spelling = Spelling({})
    with mistakes.under("specimens"):
        spelling = Spelling.of([*(each.label for each in entries), *names], section.cubes)
    names, ignore = list(dict.fromkeys(map(spelling, names))), list(map(spelling, section.ignore))
    entries = [
        replace(e, label=spelling(e.label)) for e in entries if spelling(e.label) not in ignore
    ]
    if len(entries) > _MOST_SPECIMENS:
        message = f"there are {len(entries):,}, and the limit is {_MOST_SPECIMENS:,}. Use a sample."
        mistakes.add("specimens", message)
        return found
    entries = _without_repeats(_calibrated(entries, settings, headers), mistakes)
    entries = _without_copies(entries, headers)
    found = replace(
        found,
        reading=reading_of(settings.calibration, headers),
        notices=headers.notices + spelling.notices + missing,
    )
    masks = _user_masks(entries, section.mask, headers)
    if test and not (section.sheet and test.column):
        tested = cubes_to_test(test, [each.ref for each in entries], folder, mistakes)
        entries = [replace(each, is_test=each.ref.name in tested) for each in entries]
    groups = [each.group for each in entries]
    sides = [each.is_test for each in entries]
    check_groups_stay_whole(groups, sides, mistakes)
    bands = headers.common_bands()
    found = replace(found, bands=bands, bad=headers.bad_bands(bands), simulated=headers.simulated)
    with mistakes.under("specimens"):
        if names:
            classes = names
            if not found.task.is_quantity:
                classes = chosen_classes("specimens", names, ignore, mistakes)
            _check_counts(entries, classes, test is not None, mistakes)
            held = {each.ref.name: each.label for each in entries if each.is_test}
            untested = [name for name in classes if held and name not in held.values()]
            found = replace(found, classes=classes, test_cubes=list(held), untested=untested)
            found.sources.update(_batches(entries, masks, classes, sheets, section.mask))
    return found


def _masks_among(globs: list[CubeSettings], mask: ImageSettings, folder: Path) -> set[Path]:
    """Return the masks of the cubes that the globs match, since a glob may catch masks too.

    Any fault is ignored here, and reported by a later check.
    """
    if not is_pattern(mask.file):
        return set()
    masks = set()
    for each in globs:
        with suppress(InputError):
            for name, path in expand(each.file, folder):
                with suppress(InputError):
                    masks |= {file_for(mask.file, name, folder)[1]} - {path}
    return masks


def _from_sheet(
    section: SpecimenSettings,
    sheet: SheetSettings,
    test: GivenSplitSettings | None,
    headers: Headers,
) -> tuple[list[FileRef], list[_Entry], list[str], list[Notice]]:
    """Return the sheet's file, its specimens, its classes or quantities, and any warnings."""
    name, path = expand_one(sheet.file, headers.folder)
    rows, entries = read_sheet(path, sheet.label or sheet.cube), []
    files = rows.column("cube", sheet.cube)
    heading, notices = rows.heading(sheet.target), []
    quantities = list[str]()
    values: Floats = np.zeros((len(files), 0))
    if sheet.value:
        quantities, values = read_quantities(sheet.quantities, lambda _: rows, sheet.no_data or ())
        labels = [as_one_class(quantities)] * len(files)
        notices = missing_value_notices(quantities, values, name)
    else:
        labels = rows.column("label", sheet.target)
        refuse_values_as_classes([each for each in labels if each not in section.ignore], heading)
    groups = rows.column("group", sheet.group) if sheet.group else files
    sides = [False] * len(files)
    if test and test.column:
        sides = rows_to_test(rows.column("split.test.column", test.column), test, path)
    taken = [sheet.cube, heading, *quantities, sheet.group, test.column if test else None]
    others = rows.other_columns(taken)
    columns = zip(rows.rows, files, labels, groups, sides, strict=True)
    for place, (row, file, label, group, side) in enumerate(columns):
        key = f"{name}, row {row.line}"
        cells = {sheet.cube: file, heading: label, sheet.group or sheet.cube: group}
        measured = tuple(values[place].tolist())
        if label in section.ignore or (measured and all(map(isnan, measured))):
            continue
        if empty := [repr(title) for title, cell in cells.items() if not cell]:
            headers.mistakes.add(key, f"its {listing(empty)} is empty. Fill it, or remove the row.")
            continue
        with headers.mistakes.under(key):
            entry = sheet.model_copy(update={"file": _locate(file, name, headers.folder)})
            for ref, cube in headers.cubes(key, [entry]):
                whole = folded(group) if sheet.group else ref.name
                text = {title: column[place] for title, column in others.items()}
                entries.append(_Entry(ref, cube, label, whole, key, side, text, measured))
    names = quantities or sorted(set(filter(None, labels)), key=natural_key)
    return [FileRef(name, str(path), None, stamps((path,)))], entries, names, notices


def _locate(cell: str, sheet: str, folder: Path) -> str:
    """Return the path of the cube that a sheet's cell names, as the config would write it.

    The cell's path may start from the sheet's folder or from the config's, and may lack .hdr.
    """
    written = cell if anchor(cell, folder).exists() else cell.replace("\\", "/")
    beside = written if written.startswith("~/") else str(Path(sheet).parent / written)
    names = [each + suffix for each in (written, beside) for suffix in ("", ".hdr")]
    if any(anchor(each, folder).is_file() for each in names[::2]):
        names = names[::2]
    paths = {anchor(each, folder).resolve(): each for each in names}
    existing = [each for path, each in paths.items() if path.is_file()]
    existing = existing or [each for path, each in paths.items() if path.is_dir()]
    if len(existing) > 1:
        raise InputError(f"{cell} may be {beside} or {written}. Move one, or give the whole path.")
    return existing[0] if existing else beside


def _calibrated(entries: list[_Entry], settings: Settings, headers: Headers) -> list[_Entry]:
    cubes = with_references([(e.ref, e.cube) for e in entries], settings.calibration, headers)
    refs = {cube: ref for ref, cube in cubes}
    return [replace(each, ref=refs[each.cube]) for each in entries if each.cube in refs]


def _without_repeats(entries: list[_Entry], mistakes: Mistakes) -> list[_Entry]:
    seen: dict[tuple[object, ...], _Entry] = {}
    for entry in entries:
        first = seen.setdefault(entry.ref.identity(entry.cube), entry)
        if first.label != entry.label:
            mistakes.add(
                entry.where,
                f"{entry.ref.name} is in the class {entry.label!r}, but also in {first.label!r} "
                f"({first.where}). A specimen has one class: remove one of the two.",
            )
        elif first is not entry:
            message = f"{entry.ref.name} is listed before ({first.where}). Give it only once."
            mistakes.add(entry.where, message)
    return list(seen.values())


def _without_copies(entries: list[_Entry], headers: Headers) -> list[_Entry]:
    copies = originals([(entry.ref, entry.cube) for entry in entries])
    labels = {entry.ref.name: entry.label for entry in entries}
    values = {entry.ref.name: entry.values for entry in entries}
    for entry in (each for each in entries if each.cube in copies):
        original = copies[entry.cube]
        headers.leave_out(entry.ref, entry.cube, original)
        if labels[original.name] != entry.label:
            headers.mistakes.add(
                entry.where,
                f"{entry.ref.name}, in the class {entry.label!r}, is a copy of {original.name}, in "
                f"{labels[original.name]!r}. A specimen has one class: remove one of the two.",
            )
        elif not np.array_equal(values[original.name], entry.values, equal_nan=True):
            headers.mistakes.add(
                entry.where,
                f"{entry.ref.name} is a copy of {original.name}, but has another value. One of the "
                "two has the wrong cube: correct or remove it.",
            )
    return [entry for entry in entries if entry.cube not in copies]


def _user_masks(
    entries: list[_Entry], mask: ImageSettings, headers: Headers
) -> dict[CubeFile, FileRef]:
    if mask.file.lower() in ("auto", "none"):
        return {}
    masks, owners = {}, dict[Path, CubeRef]()
    for entry in entries:
        with headers.mistakes.under("specimens.mask"):
            name, path = file_for(mask.file, entry.ref.file, headers.folder)
            image = read_labels(path, dataset=mask.dataset).on(entry.cube)
            owner = owners.setdefault(path, entry.ref)
            if "{stem}" in mask.file.lower() and owner.path != entry.ref.path:
                raise InputError(
                    f"{name} would mask both {owner.name} and {entry.ref.name}. Add {{folder}} to "
                    "the pattern."
                )
            if not image.values.any():
                raise InputError(f"{name} is empty. Mark the specimen in it, or remove the cube.")
            shapes = [(entry.ref.name, entry.cube.shape[:2]), (name, image.values.shape)]
            headers.check_shapes("specimens.mask", shapes)
            masks[entry.cube] = FileRef(name, str(path), mask.dataset, stamps(image.files))
    return masks


def _check_counts(
    entries: list[_Entry], classes: list[str], test_is_given: bool, mistakes: Mistakes
) -> None:
    needed = _FEWEST_TRAINING + (not test_is_given)
    for name in classes:
        training = [each for each in entries if each.label == name and not each.is_test]
        groups = list(dict.fromkeys(each.group for each in training))
        if len(groups) < needed:
            noun = "specimen(s)" if len(groups) == len(training) else "group(s)"
            purpose = (
                "to train on" if test_is_given else f"({_FEWEST_TRAINING} to train, 1 to test)"
            )

            mistakes.add(
                "specimens",
                f"the class {name!r} has {len(groups)} {noun} ({listing(groups)}), and needs "
                f"{needed} {purpose}. Add some, or leave it out with specimens.ignore.",
            )


def _batches(
    entries: list[_Entry],
    masks: dict[CubeFile, FileRef],
    classes: list[str],
    sheets: list[FileRef],
    mask: ImageSettings,
) -> dict[str, SpecimenSource]:
    """Return the specimens in batches, each of which one job loads.

    They are sorted by class and name, so that the order of a sheet's rows changes nothing.
    """
    entries = sorted(entries, key=lambda e: (classes.index(e.label), natural_key(e.ref.name)))
    groups = {name: n for n, name in enumerate(dict.fromkeys(each.group for each in entries))}
    specimens = [
        Specimen(
            each.ref,
            classes.index(each.label),
            groups[each.group],
            masks.get(each.cube),
            each.cells,
            each.values,
        )
        for each in entries
    ]
    starts = range(0, len(specimens), _SPECIMENS_A_JOB)
    is_auto = mask.file.lower() == "auto"
    return {
        f"specimens_{number}": SpecimenSource(
            specimens[start : start + _SPECIMENS_A_JOB],
            is_auto,
            len(starts) / len(specimens),
            sheets,
        )
        for number, start in enumerate(starts, 1)
    }
