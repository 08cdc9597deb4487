"""From a config file to a study, with all of its mistakes told at once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from svmbands.config.mistakes import Mistakes, suggest
from svmbands.config.parse import validate
from svmbands.config.settings import Settings
from svmbands.core.class_spectra import Reference
from svmbands.files.paths import anchor, expand_one
from svmbands.files.refs import FileRef, stamps
from svmbands.selection.constraints import Constraints
from svmbands.solver.voting import class_pairs
from svmbands.sources import scene, specimens, table
from svmbands.sources.base import Input
from svmbands.sources.gases import library, releases, simulated
from svmbands.sources.references import read_reference
from svmbands.sources.spelling import Spelling
from svmbands.study.checks import check_suits_input, with_folds_settled
from svmbands.study.constraints import band_conflicts, check_constraints
from svmbands.study.filter_plan import FilterPlan, check_filters
from svmbands.study.layers import folder_of, layered, overlay
from svmbands.study.plans import TrainingPlan
from svmbands.study.study import Study

_KINDS = {
    "simulate": simulated,
    "releases": releases,
    "library": library,
    "scene": scene,
    "specimens": specimens,
    "table": table,
}


def load_study(*paths: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Return the study that these configs describe, with `overrides` on top of them.

    Without a path, the overrides are the whole config. One error lists all mistakes that are found.
    """
    mistakes = Mistakes(" with ".join(map(str, paths)) or "The config")
    tree = overlay(layered(paths, mistakes), overrides or {})
    settings = validate(tree, mistakes)
    if settings is None:
        raise mistakes.error()
    folder = folder_of(paths[0]) if paths else Path.cwd()
    output = anchor(settings.output or f"results/{paths[-1].stem if paths else 'svmbands'}", folder)
    (kind,) = (key for key in _KINDS if getattr(settings, key) is not None)
    given: Input = _KINDS[kind].check(settings, folder, output.resolve(), mistakes)
    settings = _spelled_as(given.classes, settings)
    pairs = _pairs(settings, given.classes, mistakes)
    untested = [pair for pair in pairs if {given.classes[c] for c in pair} <= {*given.untested}]
    for pair in untested if settings.pairs else []:
        names = " nor ".join(repr(given.classes[c]) for c in pair)
        mistakes.add("pairs", f"split.test has neither {names}. Add them there, or drop the pair.")
    pairs = [pair for pair in pairs if pair not in untested]
    check_suits_input(settings, given, mistakes)
    references, files = _references(settings, given, folder, mistakes)
    files += [file for file in given.other_files if file not in files]
    notices = list(given.notices)
    excluded, constraints, plan = _check_bands(settings, given, folder, mistakes)
    files += [plan.stock.file] if plan and plan.stock else []
    for each in plan.given_filters if plan else []:
        files += [file for file in each.files if file not in files]
        notices += each.notices
    if any(parent.is_file() for parent in (output, *output.parents)):
        mistakes.add("output", f"{output} is a file, or lies under one. Name a folder.")
    if mistakes.lines or given.bands is None:
        raise mistakes.error()
    return Study(
        settings=with_folds_settled(settings, given),
        config_files=[str(folder_of(path) / path.name) for path in paths],
        output=str(output.resolve()),
        kind=kind,
        input=given,
        bands=given.bands,
        pairs=pairs,
        references=references,
        reference_files=files,
        notices=notices,
        excluded=excluded,
        constraints=constraints,
        filter_plan=plan,
        training=TrainingPlan(settings.bands.tolerance, settings.svm, settings.seed),
    )


def _spelled_as(classes: list[str], settings: Settings) -> Settings:
    """Return the settings with the names in `pairs` and `references` spelled as the classes are."""
    spelling = Spelling.of(classes, classes)

    def spelled(name: str) -> str:
        return name if name in classes else spelling(name)

    pairs = settings.pairs and [(spelled(a), spelled(b)) for a, b in settings.pairs]
    references = {spelled(name): entry for name, entry in settings.references.items()}
    return settings.model_copy(update={"pairs": pairs, "references": references})


def _pairs(settings: Settings, classes: list[str], mistakes: Mistakes) -> list[tuple[int, int]]:
    """Return the pairs to train, as indices into the classes. By default, these are all pairs."""
    if settings.pairs is None or not classes:
        return class_pairs(len(classes))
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
    """Return whether this is a class's name, and add a mistake under the `key` if it is not."""
    if name not in classes:
        mistakes.add(key, f"no class is {name!r}. {suggest(name, classes)}")
    return name in classes


def _references(
    settings: Settings, given: Input, folder: Path, mistakes: Mistakes
) -> tuple[list[Reference | None], list[FileRef]]:
    """Return each class's reference spectrum, or None, and the files that `references` names."""
    bands, classes = given.bands, given.classes
    found, files = dict(given.references), []
    for name, entry in settings.references.items():
        if classes:
            _is_class("references", name, classes, mistakes)
        with mistakes.under(f"references.{name}"):
            written, path = expand_one(entry.file, folder)
            files.append(FileRef(written, str(path), None, stamps((path,))))
            if bands is not None:
                found[name] = read_reference(path, entry, bands)
    return [found.get(name) for name in classes], files


def _check_bands(
    settings: Settings, given: Input, folder: Path, mistakes: Mistakes
) -> tuple[list[int], Constraints, FilterPlan | None]:
    """Return the numbers of the excluded bands, the constraints and the plan of the filters."""
    bands, choice = given.bands, settings.bands
    if bands is None:
        return [], Constraints(), None
    excluded, constraints = check_constraints(choice, bands, mistakes)
    excluded = sorted({*excluded, *(band + 1 for band in given.unknown)})
    plan = check_filters(settings.filters, bands, folder, mistakes)
    used = np.setdiff1d(np.arange(bands.count), [*given.bad, *(n - 1 for n in excluded)])
    if len(excluded) == bands.count:
        mistakes.add("bands.exclude", "this excludes every band. Leave some.")
    if len(used):
        counts = {"bands.keep": choice.keep, "bands.shared": choice.shared_count}
        conflicts = band_conflicts(constraints, bands, used, counts)
        if plan and not any(key == "bands.include" for key, _ in conflicts):
            conflicts += plan.conflicts(constraints, bands, used)
        for key, message in conflicts:
            mistakes.add(key, message)
    return excluded, constraints, plan
