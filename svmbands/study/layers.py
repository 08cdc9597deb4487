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
)  # never paths


def layered(paths: Sequence[Path], mistakes: Mistakes) -> dict[str, Any]:
    """Each file's paths start from its own folder. The result's start from the first file's."""
    tree: dict[str, Any] = {}
    for path in paths:
        layer = read_yaml(path, mistakes)
        if (own := folder_of(path)) != folder_of(paths[0]):
            layer = _moved(layer, own, os.path.relpath(own, folder_of(paths[0])))
        tree = overlay(tree, layer)
    return tree


def folder_of(config: Path) -> Path:
    """Resolved, so that no job can tell by which way the config was named."""
    return config.parent.resolve()


def overlay(tree: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """As Snakemake does it: sections are merged key by key, and lists are replaced."""
    merged = dict(tree)
    for key, value in overrides.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = overlay(merged[key], value) if nested else value
    return merged


def _moved(value: Any, folder: Path, way: str, key: str = "") -> Any:
    """With the `way` to its folder before the output, and before each text that names files."""
    if key in _NAMES:
        return value
    if isinstance(value, dict):
        return {name: _moved(item, folder, way, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, folder, way, key) for item in value]
    if not isinstance(value, str) or value.lower().startswith(("~/", "{folder}/")):
        return value
    with suppress(InputError):
        if key == "output" or expand(FIELD.sub("*", value), folder):
            return str(Path(way, value))
    return value
