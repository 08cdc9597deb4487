"""A config, checked against its files: everything that a run needs to know."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from svmbands.config.mistakes import Mistakes, suggest
from svmbands.config.parse import read_yaml, validate
from svmbands.config.settings import Settings
from svmbands.core.bands import Bands
from svmbands.inputs.paths import anchor, expand_one
from svmbands.inputs.references import Reference, fitted_shape, read_reference
from svmbands.inputs.sources import MIN_OWN_FRAMES, Sources
from svmbands.simulate.gases import gas_names
from svmbands.simulate.radiance import BAND_CENTRES_CM1


@dataclass(frozen=True)
class Study:
    settings: Settings
    output: Path
    sources: Sources
    bands: Bands
    pairs: list[tuple[int, int]]  # indices into the classes
    references: list[Reference | None]  # one a class
    reference_files: list[tuple[str, str]]  # as the config names them, and their paths

    @property
    def classes(self) -> list[str]:
        return self.sources.classes

    @property
    def standardize(self) -> str:
        is_gas = self.settings.simulate is not None or self.settings.releases is not None
        return self.settings.standardize or ("pixel" if is_gas else "band")

    def resolved_config(self) -> dict[str, Any]:
        """The config with its defaults written out."""
        config = self.settings.model_dump(mode="json", exclude_none=True)
        config["output"] = self.settings.output or f"results/{self.output.name}"
        config["standardize"] = self.standardize
        config.setdefault("pairs", "all")
        for section, key in (("bands", "keep"), ("bands", "shared"), ("svm", "C")):
            config[section].setdefault(key, "auto")
        return config


def load_study(path: Path | None, overrides: Mapping[str, Any] | None = None) -> Study:
    """Check the config at `path` with `overrides` on top; without a path, these are the config."""
    mistakes = Mistakes(str(path or "The config"))
    tree = _overlay(read_yaml(path, mistakes) if path else {}, overrides or {})
    settings = validate(tree, mistakes)
    if settings is None:
        raise mistakes.error()
    folder = path.absolute().parent if path else Path.cwd()
    sources = Sources(folder, mistakes, files={str(path.resolve())} if path else set())
    _add_input(settings, sources)
    pairs = _pairs(settings, sources.classes, mistakes)
    _check_split(settings, sources, mistakes)
    references, reference_files = _references(settings, sources, mistakes)
    if sources.bands is not None:
        _check_bands(settings, sources.bands.count, mistakes)
    output = anchor(settings.output or f"results/{path.stem if path else 'svmbands'}", folder)
    if any(parent.is_file() for parent in (output, *output.parents)):
        mistakes.add("output", f"{output} is a file, or lies under one. Name a folder.")
    if mistakes.lines or sources.bands is None:
        raise mistakes.error()
    output = output.resolve()
    return Study(settings, output, sources, sources.bands, pairs, references, reference_files)


def _overlay(tree: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(tree)
    for key, value in overrides.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _overlay(merged[key], value) if nested else value
    return merged


def _add_input(settings: Settings, sources: Sources) -> None:
    mistakes = sources.mistakes
    if settings.scene is not None:
        sources.add_scene(settings.scene)
    elif settings.table is not None:
        sources.add_table(settings.table)
    elif settings.releases is not None:
        sources.add_releases(settings.releases)
        if len(settings.releases) < 2:
            mistakes.add("releases", "give at least two chemicals to tell apart.")
    elif settings.simulate is not None:
        simulate = settings.simulate
        sources.classes, sources.simulated = simulate.gases, True
        sources.bands = Bands(len(BAND_CENTRES_CM1), BAND_CENTRES_CM1, "cm-1")
        for gas in simulate.gases:
            if gas not in gas_names():
                mistakes.add("simulate.gases", f"no gas is {gas!r}. {suggest(gas, gas_names())}")
        if not 2 <= len(set(simulate.gases)) == len(simulate.gases):
            mistakes.add("simulate.gases", "name at least two gases, each once.")
        if not simulate.background_frames and simulate.frames < MIN_OWN_FRAMES:
            mistakes.add("simulate.frames", f"without background_frames, use {MIN_OWN_FRAMES}+.")


def _pairs(settings: Settings, classes: list[str], mistakes: Mistakes) -> list[tuple[int, int]]:
    if settings.pairs is None or not classes:
        return list(combinations(range(len(classes)), 2))
    pairs: list[tuple[int, int]] = []
    for names in settings.pairs:
        if all([_is_class("pairs", name, classes, mistakes) for name in names]):  # noqa: C419
            first, second = map(classes.index, names)
            if first == second:
                mistakes.add("pairs", f"{names[0]!r} is paired with itself. Name two classes.")
            elif {(first, second), (second, first)} & set(pairs):
                mistakes.add("pairs", f"{list(names)} is listed twice. Give it once.")
            pairs.append((first, second))
    return pairs


def _is_class(key: str, name: str, classes: list[str], mistakes: Mistakes) -> bool:
    if name not in classes:
        mistakes.add(key, f"no class is {name!r}. {suggest(name, classes)}")
    return name in classes


def _references(
    settings: Settings, sources: Sources, mistakes: Mistakes
) -> tuple[list[Reference | None], list[tuple[str, str]]]:
    bands, classes = sources.bands, sources.classes
    found, files = {}, []
    if bands is not None and settings.simulate is not None:
        found = {gas: fitted_shape(gas, bands) for gas in classes if gas in gas_names()}
    for name, entry in settings.references.items():
        if classes:
            _is_class("references", name, classes, mistakes)
        with mistakes.under(f"references.{name}"):
            written, path = expand_one(entry.file, sources.folder)
            files.append((written, str(path)))
            sources.files.add(str(path.resolve()))
            if bands is not None:
                found[name] = read_reference(path, entry, bands)
    return [found.get(name) for name in classes], files


def _check_bands(settings: Settings, n_bands: int, mistakes: Mistakes) -> None:
    choice = settings.bands
    left = n_bands - sum(number <= n_bands for number in choice.exclude)
    if choice.exclude and choice.exclude[-1] > n_bands:
        mistakes.add("bands.exclude", f"there is no band {choice.exclude[-1]}. Use 1 to {n_bands}.")
    if left == 0:
        mistakes.add("bands.exclude", "this excludes every band. Leave some.")
    for key, count in (("keep", choice.keep), ("shared", choice.shared)):
        if count and count > left > 0:
            mistakes.add(f"bands.{key}", f"{count} is more than the {left} bands. Ask for fewer.")


def _check_split(settings: Settings, sources: Sources, mistakes: Mistakes) -> None:
    allowed = ["auto", "cube", "block", "pixel"]
    if settings.table is not None:
        allowed = ["auto", "pixel", *(["group"] if settings.table.group else [])]
    elif settings.scene is not None:
        allowed.remove("cube")
    if settings.split.by not in allowed:
        need = {"group": "a table with a 'group' column", "cube": "releases", "block": "images"}
        by = settings.split.by
        mistakes.add("split.by", f"'{by}' needs {need[by]}. Use one of: {', '.join(allowed)}.")
    for release in sources.releases:
        if settings.split.by == "cube" and len(release.cubes) == 1:
            mistakes.add("split.by", f"{release.name} has one cube. Use 'auto' or 'block'.")
