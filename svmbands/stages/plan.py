"""A study as jobs: each one's task, inputs and outputs. The Snakefile's rules read this."""

from dataclasses import dataclass, field
from pathlib import Path

from svmbands.analysis.options import SplitRule, TrainingOptions
from svmbands.core.layout import Layout, safe_ids
from svmbands.inputs.cubes import CubeRef
from svmbands.inputs.sources import ReleaseSource
from svmbands.inputs.study import Study
from svmbands.stages import tasks

_PAIRS_A_JOB = 10
# Spectra are held in memory from the split on, several times over.
_MAX_VALUES = 12_000_000
_MAX_PIXELS = 600_000


@dataclass(frozen=True)
class Job:
    """Paths are relative to the output folder."""

    rule: str
    part: str
    task: object
    inputs: list[Path]
    outputs: list[Path]
    figures: list[tuple[str, list[str]]] = field(default_factory=list)  # names and class ids

    @property
    def task_file(self) -> Path:
        return _HERE.task(self.rule, self.part)

    @property
    def log(self) -> Path:
        return _HERE.log(self.rule, self.part)

    @property
    def products(self) -> list[Path]:
        pictures = [
            _HERE.figure(name, *ids, suffix=suffix)
            for name, ids in self.figures
            for suffix in ("png", "pdf")
        ]
        return self.outputs + pictures


_HERE = Layout(Path())


def plan_jobs(study: Study) -> list[Job]:
    settings, classes, bands = study.settings, study.classes, study.bands
    simulated, ids = study.sources.simulated, safe_ids(classes)
    jobs = _release_jobs(study) or [_labelled_job(study)]
    gathered = [job for job in jobs if job.rule in ("cluster", "load_labelled")]
    split = tasks.SplitTask(
        classes,
        parts=[job.part for job in gathered],
        bands=bands,
        exclude=settings.bands.exclude,
        rule=SplitRule(**settings.split.model_dump()),
        is_table=settings.table is not None,
        standardize=study.standardize,
        seed=settings.seed,
        simulated=simulated,
    )
    dataset, census, model = _HERE.work("dataset"), _HERE.work("census"), _HERE / "model.h5"
    pixels = [job.outputs[0] for job in gathered]
    jobs.append(Job("split", "", split, pixels, [dataset, census, _HERE / "pixels.h5"]))

    options = _options(study, settings.bands.shared)
    shared = tasks.SharedTask(classes, bands, options, settings.seed, simulated)
    jobs.append(Job("train_shared", "", shared, [dataset], [_HERE.work("shared"), model]))
    results = [census, _HERE.work("shared")]
    figures: list[tuple[str, list[str]]] = [
        (name, []) for name in ("accuracy", "curve", "stability", "confusion", "matrix")
    ]
    if settings.scene is not None:
        inputs = [model, _HERE / "pixels.h5"]
        jobs.append(Job("map_scene", "", gathered[0].task, inputs, [_HERE.work("map")]))
        results.append(_HERE.work("map"))
        figures.append(("map", []))
    elif settings.table is None:
        figures += [("plume", [id]) for id in ids]

    pair_jobs = _pair_jobs(study, dataset, census)
    report = tasks.ReportTask(
        batches=[job.part for job in pair_jobs if job.rule == "train_pairs"],
        classes=classes,
        bands=bands,
        simulated=simulated,
        is_scene=settings.scene is not None,
        config=study.resolved_config(),
        reference_files=study.reference_files,
    )
    results += [path for job in pair_jobs for path in job.products]
    pages = [_HERE / "report.html", _HERE / "summary.json"]
    pages += [_HERE.table(name) for name in ("accuracy", "weights", "bands")]
    return [*jobs, *pair_jobs, Job("report", "", report, results, pages, figures)]


def _max_pixels(study: Study) -> int:
    return min(_MAX_PIXELS, _MAX_VALUES // study.bands.count)


def _options(study: Study, count: int | None) -> TrainingOptions:
    svm = study.settings.svm
    return TrainingOptions(count, study.settings.bands.tolerance, svm.C, svm.solver)


def _labelled_job(study: Study) -> Job:
    sources, exclude = study.sources, study.settings.bands.exclude
    task = tasks.LabelledTask(
        study.classes, sources.scene, sources.table, study.bands, exclude, _max_pixels(study)
    )
    return Job("load_labelled", "", task, [], [_HERE.work("pixels")])


def _release_jobs(study: Study) -> list[Job]:
    jobs: list[Job] = []
    if study.settings.simulate is None and study.settings.releases is None:
        return jobs
    for index, id in enumerate(safe_ids(study.classes)):
        cubes: list[Path] = []
        if study.settings.simulate is None:
            release = study.sources.releases[index]
        else:
            job, release = _simulation(study, index)
            jobs.append(job)
            cubes = job.outputs
        most = _max_pixels(study) // len(study.classes)
        task = tasks.ReleaseTask(id, release, study.bands, study.settings.bands.exclude, most)
        survey, background = _HERE.work("survey", id), _HERE.work("background", id)
        reference = background.with_suffix(".npy")
        jobs += [
            Job("load", id, task, cubes, [survey]),
            Job("remove_background", id, task, [*cubes, survey], [background, reference]),
            Job(
                "cluster",
                id,
                task,
                [*cubes, survey, background, reference],
                [_HERE.work("pixels", id)],
            ),
        ]
    return jobs


def _simulation(study: Study, turn: int) -> tuple[Job, ReleaseSource]:
    simulate, gas = study.settings.simulate, study.classes[turn]
    assert simulate is not None
    n_clear, seed = simulate.background_frames, study.settings.seed
    task = tasks.SimulateTask(
        gas, turn, seed, simulate.size, n_clear, simulate.frames, simulate.plume_height
    )
    headers = _HERE.simulated(gas, n_clear, simulate.frames)
    refs = [CubeRef(header.as_posix(), str(study.output / header)) for header in headers]
    files = headers + [header.with_suffix(".img") for header in headers]
    return Job("simulate", gas, task, [], files), ReleaseSource(
        gas, refs[n_clear:], refs[:n_clear], []
    )


def _pair_jobs(study: Study, dataset: Path, census: Path) -> list[Job]:
    """Pairs go in batches, since starting a job costs as much as training a pair."""
    classes, pairs, ids = study.classes, study.pairs, safe_ids(study.classes)
    size, options = (
        1 if len(pairs) <= 3 else _PAIRS_A_JOB,
        _options(study, study.settings.bands.keep),
    )
    jobs = []
    for number, start in enumerate(range(0, len(pairs), size), 1):
        batch, own = str(number), pairs[start : start + size]
        train = tasks.PairsTask(
            batch, classes, own, start, len(pairs), options, study.settings.seed
        )
        involved = {label for pair in own for label in pair}
        references = [r if c in involved else None for c, r in enumerate(study.references)]
        draw = tasks.FiguresTask(batch, classes, study.bands, references, study.sources.simulated)
        figures = [(name, [ids[a], ids[b]]) for a, b in own for name in ("weights", "spectra")]
        result = _HERE.work("pairs", batch)
        jobs.append(Job("train_pairs", batch, train, [dataset], [result]))
        jobs.append(Job("pair_figures", batch, draw, [result, census], [], figures))
    return jobs
