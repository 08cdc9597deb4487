"""A config, checked against its files: everything that a run needs to know."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from svmbands.config.mistakes import Mistakes, suggest
from svmbands.config.parse import read_yaml, validate
from svmbands.config.settings import Settings
from svmbands.config.steps import window_of
from svmbands.core.bands import Bands
from svmbands.core.names import safe_ids
from svmbands.core.notice import Notice
from svmbands.files.paths import anchor, expand_one
from svmbands.files.refs import FileRef, stamps
from svmbands.gas.physics.gases import Physics
from svmbands.selection.constraints import Constraints
from svmbands.solver.voting import class_pairs
from svmbands.sources import scene, specimens, table
from svmbands.sources.base import Input
from svmbands.sources.gases import library, releases, simulated
from svmbands.sources.gases.physics import check_physics
from svmbands.sources.references import Reference, read_reference
from svmbands.study.constraints import band_conflicts, check_constraints
from svmbands.study.filter_plan import FilterPlan, check_filters

_KINDS = {
    "simulate": simulated,
    "releases": releases,
    "library": library,
    "scene": scene,
    "specimens": specimens,
    "table": table,
}
# Starting a job costs as much as training a pair, so many pairs go in batches.
_PAIRS_A_JOB = 10
_FEW_PAIRS = 3
_REPEAT_JOBS = 8  # enough to fill a workstation, and few enough that starting them costs little
# Spectra are held in memory from the split on, several times over.
_MAX_VALUES = 12_000_000
_MAX_PIXELS = 600_000
_MAX_GAS_BANDS = 4096  # several covariances of 134 MB; imaging interferometers have up to 2,000


@dataclass(frozen=True)
class Study:
    """Settings that were checked against the files."""

    settings: Settings
    config_file: str | None
    output: str
    input: Input
    bands: Bands
    pairs: list[tuple[int, int]]  # indices into the classes
    references: list[Reference | None]  # one a class
    reference_files: list[FileRef]  # and those of the gases' spectra and the filters' curves
    physics: Physics | None  # for gases
    notices: list[Notice]
    excluded: list[int]  # band numbers
    constraints: Constraints
    filter_plan: FilterPlan | None

    @property
    def classes(self) -> list[str]:
        return self.input.classes

    @property
    def batches(self) -> dict[str, list[tuple[int, int]]]:
        """The pairs of each job, by its number."""
        size = 1 if len(self.pairs) <= _FEW_PAIRS else _PAIRS_A_JOB
        starts = enumerate(range(0, len(self.pairs), size), 1)
        return {str(number): self.pairs[start : start + size] for number, start in starts}

    @property
    def repeat_batches(self) -> dict[str, list[int]]:
        """The further splits of each job, by its number. Split 1 is the study's own."""
        numbers = range(2, self.settings.split.repeats + 1)
        jobs = min(_REPEAT_JOBS, -(-len(numbers) // 3))
        parts = np.array_split(numbers, jobs) if jobs else []
        return {str(job): part.tolist() for job, part in enumerate(parts, 1)}

    def ids(self, labels: tuple[int, ...]) -> list[str]:
        """The classes' names as paths hold them."""
        ids = safe_ids(self.classes)
        return [ids[label] for label in labels]

    @property
    def files(self) -> set[Path]:
        """The user's files that the run reads."""
        holders = [*self.input.sources.values(), *self.reference_files]
        paths = {self.config_file, *(stamp.path for each in holders for stamp in each.stamps)}
        return {Path(path).resolve() for path in paths if path}

    def job_settings(self, source: str = "", batch: str = "", part: str = "") -> dict[str, Any]:
        """All that a rule may ask for by name, for the job with these wildcards."""
        settings, given, pairs = self.settings, self.input, self.batches.get(batch, [])
        involved, by = {label for pair in pairs for label in pair}, settings.split.by
        return {
            "source": given.sources.get(source),
            "sources": list(given.sources.values()),
            "n_frames": sum(len(getattr(each, "frames", ())) for each in given.sources.values()),
            "physics": self.physics,
            "notices": self.notices,
            "max_pixels": min(_MAX_PIXELS, _MAX_VALUES // self.bands.count) // len(given.sources),
            "pairs": pairs,
            "references": {label: self.references[label] for label in sorted(involved)},
            "reference_files": self.reference_files,
            "classes": self.classes,
            "bands": self.bands,
            "target": given.target,
            "simulated": given.simulated,
            "splits": given.splits,
            "split": settings.split.model_copy(
                update={"by": given.splits[0] if by == "auto" else by, "repeats": 1}
            ),
            "repeats": self.repeat_batches.get(part),
            **{name: getattr(given, name) for name in ("specimen", "test_cubes", "reading")},
            "standardize": settings.standardize or given.scaling,
            "config": self._config_with_defaults(),
            **{name: getattr(settings, name) for name in ("simulate", "seed", "svm", "preprocess")},
            **{name: getattr(settings.bands, name) for name in ("keep", "shared", "tolerance")},
            "exclude": self.excluded,
            "constraints": self.constraints,
            "filter_plan": self.filter_plan,
        }

    def _config_with_defaults(self) -> dict[str, Any]:
        config = self.settings.model_dump(mode="json", exclude_none=True, by_alias=True)
        config["output"] = self.settings.output or f"results/{Path(self.output).name}"
        config["standardize"] = self.settings.standardize or self.input.scaling
        if self.physics is None:
            del config["detection"], config["interferents"]
        config["pairs"] = config.get("pairs", "all") or "none"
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
    output = anchor(settings.output or f"results/{path.stem if path else 'svmbands'}", folder)
    (kind,) = (module for key, module in _KINDS.items() if getattr(settings, key) is not None)
    given: Input = kind.check(settings, folder, output.resolve(), mistakes)
    pairs = _pairs(settings, given.classes, mistakes)
    pairs = [pair for pair in pairs if not {given.classes[c] for c in pair} <= {*given.untested}]
    _check_split(settings, given, mistakes)
    _check_treatment(settings, given, mistakes)
    references, files = _references(settings, given, folder, mistakes)
    physics, gases = check_physics(settings, given, folder, mistakes)
    files += [file for gas in gases for file in gas.files if file not in files]
    notices = given.notices + [notice for gas in gases for notice in gas.notices]
    excluded, constraints, plan = _check_bands(settings, given, folder, mistakes)
    for each in plan.given_filters if plan else []:
        files += [file for file in each.files if file not in files]
        notices += each.notices
    if any(parent.is_file() for parent in (output, *output.parents)):
        mistakes.add("output", f"{output} is a file, or lies under one. Name a folder.")
    if mistakes.lines or given.bands is None:
        raise mistakes.error()
    config_file, root = str(path.absolute()) if path else None, str(output.resolve())
    return Study(
        *(settings, config_file, root, given, given.bands, pairs, references, files, physics),
        *(notices, excluded, constraints, plan),
    )


def _overlay(tree: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(tree)
    for key, value in overrides.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _overlay(merged[key], value) if nested else value
    return merged


def _pairs(settings: Settings, classes: list[str], mistakes: Mistakes) -> list[tuple[int, int]]:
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
    if name not in classes:
        mistakes.add(key, f"no class is {name!r}. {suggest(name, classes)}")
    return name in classes


def _references(
    settings: Settings, given: Input, folder: Path, mistakes: Mistakes
) -> tuple[list[Reference | None], list[FileRef]]:
    bands, classes = given.bands, given.classes
    found, files = {name: gas.reference for name, gas in given.gases.items() if gas}, []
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
    bands, choice = given.bands, settings.bands
    if bands is None:
        return [], Constraints(), None
    excluded, constraints = check_constraints(choice, bands, mistakes)
    plan = check_filters(settings.filters, bands, folder, mistakes)
    used = np.setdiff1d(np.arange(bands.count), [*given.bad, *(n - 1 for n in excluded)])
    if len(excluded) == bands.count:
        mistakes.add("bands.exclude", "this excludes every band. Leave some.")
    if len(used):
        counts = {"bands.keep": choice.keep, "bands.shared": choice.shared}
        conflicts = band_conflicts(constraints, bands, used, counts)
        if plan and not any(key == "bands.include" for key, _ in conflicts):
            conflicts += plan.conflicts(constraints, bands, used)
        for key, message in conflicts:
            mistakes.add(key, message)
    return excluded, constraints, plan


def _check_split(settings: Settings, given: Input, mistakes: Mistakes) -> None:
    split, allowed = settings.split, list(dict.fromkeys(["auto", *given.splits]))
    if split.by not in allowed:
        need = {
            "group": "a table with a 'group' column",
            "cube": "several cubes",
            "block": "images",
        }
        need["pixel"] = "another input than 'library'"
        fault = (
            "would split a specimen or group" if settings.specimens else f"needs {need[split.by]}"
        )
        mistakes.add("split.by", f"'{split.by}' {fault}. Use one of: {', '.join(allowed)}.")
    if split.test and (settings.simulate or settings.library):
        mistakes.add("split.test", "this input makes its own test pixels. Remove the key.")
    elif split.test and split.by == "block":
        mistakes.add("split.by", "split.test holds out whole cubes, not blocks. Remove one key.")
    if split.repeats > 1 and (split.test or settings.library):
        cause = "split.test" if split.test else "'library'"
        mistakes.add("split.repeats", f"{cause} fixes the split, so it cannot be drawn again.")


def _check_treatment(settings: Settings, given: Input, mistakes: Mistakes) -> None:
    if settings.calibration and not (settings.scene or settings.specimens):
        message = "it applies to 'specimens' and 'scene'. A gas needs radiance, and a table has "
        mistakes.add("calibration", message + "no references. Remove the key.")
    if settings.preprocess and given.target == "plume":
        message = "it applies to surfaces and tables, and not to a plume's residuals. Remove it; "
        mistakes.add("preprocess", message + "'standardize: pixel' does what snv does.")
    window = max(map(window_of, settings.preprocess), default=0)
    if given.bands and given.target == "plume" and given.bands.count > _MAX_GAS_BANDS:
        message = f"The cubes have {given.bands.count:,} bands, and the limit for gases is "
        mistakes.add("", f"{message}{_MAX_GAS_BANDS:,}. Crop or bin their spectra.")
    if given.bands and window > given.bands.count:
        message = f"a window of {window} is wider than the {given.bands.count} bands. Narrow it."
        mistakes.add("preprocess", message)
