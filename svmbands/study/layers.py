"""Several configs as one, in which later files override earlier ones."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from svmbands.config.mistakes import Mistakes
from svmbands.config.parse import read_yaml
from svmbands.errors import InputError
from svmbands.files.paths import expand
from svmbands.files.patterns import FIELD

# The values of these keys are names, and never paths.
_NAMES = (
    "pairs",
    "ignore",
    "label",
    "group",
    "names",
    "use",
    "column",
    "value",
    "dataset",
    "block",
    "id",
    "drop",
    "bands",
)
# The keys within these sections are the user's own names, which may be any word.
_BY_NAME = ("cubes", "releases", "gases", "interferents", "references", "given")


def layered(paths: Sequence[Path], mistakes: Mistakes) -> dict[str, Any]:
    """Return the configs merged into one tree, in which later files override earlier ones.

    The paths in each file start from its own folder. Those in the result start from the first
    file's folder.
    """
    tree: dict[str, Any] = {}
    for path in paths:
        layer = read_yaml(path, mistakes)
        if (folder := folder_of(path)) != folder_of(paths[0]):
            layer = _moved(layer, folder, os.path.relpath(folder, folder_of(paths[0])))
        tree = overlay(tree, layer)
    return tree


def folder_of(config: Path) -> Path:
    """Return a config's folder, resolved so that no job depends on how its path was written."""
    return config.parent.resolve()


def overlay(tree: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the tree with the overrides on top of it.

    As in Snakemake, sections are merged key by key, and lists are replaced.
    """
    merged = dict(tree)
    for key, value in overrides.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = overlay(merged[key], value) if nested else value
    return merged


def _moved(value: Any, folder: Path, way: str, key: str = "", section: str = "") -> Any:
    """Return a config's value with `way`, the path to its `folder`, put before each path in it.

    The paths are the `output`, and each text that names files in that folder. `key` is the
    value's own key, and `section` the key above that.
    """
    is_heading = (section, key) == ("sheet", "cube")
    is_sensor = section == "given" and isinstance(value, str)
    # Under `releases.NAME.cubes`, the keys say how to read a file.
    is_setting = section not in _BY_NAME or key == "dataset"
    if is_heading or is_sensor or (key in _NAMES and is_setting):
        return value
    if isinstance(value, dict):
        return {name: _moved(item, folder, way, name, key) for name, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, folder, way, key, section) for item in value]
    if not isinstance(value, str) or value.lower().startswith(("~/", "{folder}/")):
        return value
    with suppress(InputError):
        if key == "output" or expand(FIELD.sub("*", value), folder):
            return str(Path(way, value))
    return value
