"""Guessing specimens: from a sample sheet or folders, with their references and masks."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from svmbands.cli.guess.folder import (
    IMAGE_SUFFIXES,
    PLUME_FREE,
    Guess,
    files_in,
    glob_or_list,
    images_in,
    subfolders,
)
from svmbands.cli.guess.tables import filled_columns, group_key, label_column
from svmbands.cli.inspect import TABLE_SUFFIXES
from svmbands.core.bands import convert
from svmbands.errors import InputError
from svmbands.io.cube import open_cubes
from svmbands.io.sheet import read_sheet
from svmbands.sources.patterns import file_for

# As scanners name them: WHITEREF_x, whiteReference, x_white, dark. Not white_grape_1.
_REFERENCES = {
    key: re.compile(rf"({word})[\W_]?(ref|cal|cur|pan|til)|(^|[\W_])({word})[\W_]?\d*$", re.I)
    for key, word in (("white", "white"), ("dark", "dark|black"))
}
_DEPTH = 3  # as in class/specimen/capture
_THERMAL_NM = 3000  # below this, cubes are far likelier of surfaces than of gases
_FEWEST = 3  # specimens a class


def guess_sheet(root: Path, folder: Path, guess: Guess) -> None:
    for path in files_in(folder, TABLE_SUFFIXES):
        columns = {}
        with suppress(InputError):
            columns = filled_columns(read_sheet(path))
        cubes = {name: _named_cubes(folder, cells) for name, cells in columns.items()}
        cube = max(cubes, key=lambda name: len(cubes[name]), default=None)
        if cube is None or 2 * len(cubes[cube]) <= len(columns[cube]):
            continue
        del columns[cube]
        if label := label_column(columns):
            file = path.relative_to(root).as_posix()
            guess.remarks = [
                f"{file} is a sample sheet: {cube!r} names each specimen's cube, and {label!r} "
                "its class."
            ]
            sheet = {"file": file, "cube": cube, "label": label} | group_key(columns, label, guess)
            _complete(root, {"sheet": sheet}, cubes[cube], _walk(folder, guess), guess)
            return


def _named_cubes(folder: Path, cells: list[str]) -> list[Path]:
    paths = (folder / cell.replace("\\", "/") for cell in cells)
    suffixes = (*IMAGE_SUFFIXES, ".raw", ".img", ".bil", ".dat")
    return [path for path in paths if path.suffix.lower() in suffixes and os.path.isfile(path)]  # noqa: PTH113


def guess_specimens(root: Path, folder: Path, guess: Guess, *, sure: bool) -> None:
    """If it is to be `sure`, the cubes must show that they are no releases."""
    cubes, images = _walk(folder, guess)
    references = _references(cubes)
    classes: dict[str, list[Path]] = defaultdict(list)
    for cube in cubes:
        if cube not in references and cube.parent != folder:
            classes[cube.relative_to(folder).parts[0]].append(cube)
    by = "subfolder"
    if all(len(own) == 1 for own in classes.values()):  # a capture folder for each specimen
        named, classes, by = classes, defaultdict(list), "name, without its number,"
        for name, own in named.items():
            classes[re.sub(r"[\W_]*\d.*", "", name) or name] += own
    if len(classes) < 2 or max(map(len, classes.values())) < _FEWEST:
        return
    specimens = [cube for own in classes.values() for cube in own]
    if sure and not (references or _unlike_releases(classes, cubes)):
        return
    counts = ", ".join(f"{name} ({len(own)})" for name, own in classes.items())
    guess.remarks = [f"Each cube is taken to be a specimen, and its {by} its class: {counts}."]
    section = {
        "cubes": {name: glob_or_list(own, root, references) for name, own in classes.items()}
    }
    _complete(root, section, specimens, (cubes, images), guess)


def _walk(folder: Path, guess: Guess, depth: int = _DEPTH) -> tuple[dict[Path, Any], list[Path]]:
    """The cubes with their rows and columns, and the other images."""
    cubes, labels = images_in(folder, guess)
    images = [image for image in labels if image not in cubes]
    for child in subfolders(folder) if depth else []:
        more = _walk(child, guess, depth - 1)
        cubes, images = cubes | more[0], images + more[1]
    return cubes, images


def _references(cubes: dict[Path, Any]) -> dict[Path, str]:
    """Each with its key. A folder of white_1, white_2 and so on and nothing else is a class."""
    found = {c: key for c in cubes for key, word in _REFERENCES.items() if word.search(c.stem)}
    folders = defaultdict(list)
    for cube in cubes:
        folders[cube.parent].append(found.get(cube))
    classes = [path for path, keys in folders.items() if len(keys) >= _FEWEST and len({*keys}) == 1]
    return {cube: key for cube, key in found.items() if cube.parent not in classes}


def _unlike_releases(classes: dict[str, list[Path]], shapes: dict[Path, Any]) -> bool:
    if any(len({shapes[cube] for cube in own}) > 1 for own in classes.values()):
        return True
    names = (cube.stem.replace(name, "") for name, own in classes.items() for cube in own)
    if any(map(PLUME_FREE.search, names)) or any(map(PLUME_FREE.match, classes)):
        return False
    first = open_cubes(next(iter(classes.values()))[0])[0]
    if first.wavelengths is None or first.unit is None:
        return False
    return bool(convert(first.wavelengths, first.unit, "nm").max() < _THERMAL_NM)


def _complete(
    root: Path,
    section: dict[str, Any],
    specimens: list[Path],
    files: tuple[dict[Path, Any], list[Path]],
    guess: Guess,
) -> None:
    masks = [image for image in files[1] if "mask" in str(image.relative_to(root)).lower()]
    mask = _pattern_for(root, specimens, masks)
    guess.section = {"specimens": section | {"mask": mask or "auto"}}
    guess.remarks.append(
        f"Their masks are {mask}."
        if mask
        else "The backdrop is masked automatically; if there is none, set 'mask: none'."
    )
    references, calibration = _references(files[0]), {}
    for key in _REFERENCES:
        own = [cube for cube, kind in references.items() if kind == key and cube not in specimens]
        if pattern := _pattern_for(root, specimens, own):
            calibration[key] = pattern
        elif own:
            guess.remarks.append(
                f"{own[0].relative_to(root)} looks like a {key} reference, but not every cube has "
                "one. Add the missing ones, and write 'calibration' by hand."
            )
    if "white" in calibration:
        guess.section["calibration"] = calibration
        guess.remarks += [f"The {key} reference is {each}." for key, each in calibration.items()]


def _pattern_for(root: Path, cubes: list[Path], candidates: list[Path]) -> str | None:
    """The first that gives every cube one of the candidates."""
    first, wanted = cubes[0], {each.resolve() for each in candidates}

    def distance(file: Path) -> tuple[bool, int, int]:
        steps = len(Path(os.path.relpath(file, first.parent)).parts)
        return first.stem not in file.stem, steps, len(file.name)

    for file in sorted(candidates, key=distance)[:2]:
        name = file.name.replace(first.stem, "{stem}")
        places = [os.path.relpath(file.parent, start) for start in (first.parent, root)]
        beside, fixed = Path("{folder}", places[0]), Path(places[1])
        patterns = [beside / name, beside / re.sub(r"\d[\d_-]*", "*", name), fixed / name]
        patterns += [Path(str(fixed / name).replace(first.parent.name, "{folder}"))]
        patterns.sort(key=lambda pattern: ".." in pattern.parts)
        for pattern in [fixed / file.name] if len(candidates) == 1 else patterns:
            with suppress(InputError):
                names = (os.path.relpath(cube, root) for cube in cubes)
                files = {file_for(pattern.as_posix(), each, root)[1].resolve() for each in names}
                if files <= wanted and (len(files) > 1 or len(wanted) == 1):
                    return pattern.as_posix()
    return None
