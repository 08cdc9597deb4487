"""Looking through a user's folder."""

import glob
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmbands.errors import InputError
from svmbands.files.paths import expand, natural_key
from svmbands.io.cube import open_cubes
from svmbands.io.formats.registry import usual_suffixes
from svmbands.io.labels import read_labels
from svmbands.storage.record import is_prediction

PLUME_FREE = re.compile(
    r"background|clear|clean|blank|baseline|before|empty|plume.?free|no.?(gas|plume)"
    r"|(?<![a-z])(bg|bkg|bgd|pre|ref|reference)(?![a-z])",
    re.IGNORECASE,
)
LABELS = re.compile(
    r"label|class|truth|type|material|chemical|species|variet|categor|gt", re.IGNORECASE
)
_NOT_DATA = ("results", "__pycache__", "venv", "node_modules")


@dataclass
class Guess:
    """A config's input section, what to tell the user of it, and the files that were skipped."""

    section: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


def subfolders(folder: Path) -> list[Path]:
    children = [
        child
        for child in folder.iterdir()
        if child.is_dir() and not child.name.startswith(".") and child.name not in _NOT_DATA
    ]
    return sorted((c for c in children if not (c / ".svmbands").exists()), key=natural_key)


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    files = [f for f in folder.iterdir() if f.suffix.lower() in suffixes and f.name[0] != "."]
    return sorted(
        (file for file in files if file.is_file() and not is_prediction(file)), key=natural_key
    )


def images_in(folder: Path, guess: Guess) -> tuple[dict[Path, Any], dict[Path, Any]]:
    """The cubes and the label images, each with its rows and columns. One file may be both."""
    cubes, labels = {}, {}
    for path in files_in(folder, usual_suffixes("raster")):
        problem = None
        try:
            shape = open_cubes(path)[0].shape
            if shape[2] > 1 and path.suffix.lower() != ".png":
                cubes[path] = shape[:2]
        except InputError as error:
            problem = str(error)
        if path in cubes and path.suffix.lower() in (".hdr", ".npy", ".tif", ".tiff"):
            continue
        try:
            labels[path] = read_labels(path).values.shape
        except InputError:
            if problem and path.suffix.lower() != ".png" and problem not in guess.unreadable:
                guess.unreadable.append(problem)
    return cubes, labels


def glob_or_list(files: list[Path], root: Path, spare: Collection[Path] = ()) -> str | list[str]:
    """A glob if one matches these files and none but the `spare` ones, else the list."""
    names = [file.relative_to(root).as_posix() for file in files]
    parts = list(zip(*(name.split("/") for name in names), strict=False))
    pattern = "/".join(map(_common, parts)) if len({name.count("/") for name in names}) == 1 else ""
    try:
        found = [name for name, _ in expand(pattern, root)]
    except InputError:
        found = []
    fits = set(names) <= set(found) <= {*names, *(os.path.relpath(each, root) for each in spare)}
    return names[0] if len(names) == 1 else pattern if fits else names


def _common(names: tuple[str, ...]) -> str:
    if len(set(names)) == 1:
        return glob.escape(names[0])
    start = os.path.commonprefix(names).rstrip("0123456789")  # noqa: RUF071
    suffixes = {Path(name).suffix for name in names}
    return f"{glob.escape(start)}*{suffixes.pop() if len(suffixes) == 1 else ''}"
