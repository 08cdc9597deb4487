"""Drawing the figures, and writing the summary, the tables and the page."""

import json

from svmbands.analysis.results import PairBatch, SharedResult
from svmbands.core.intake import Census, SceneMap
from svmbands.core.layout import Layout, safe_ids
from svmbands.io import store
from svmbands.io.atomic import write_text
from svmbands.report.image_figures import plume_figure, scene_figure
from svmbands.report.overview_figures import overview_figures
from svmbands.report.page import render_page
from svmbands.report.pair_figures import spectra_figure, weights_figure
from svmbands.report.style import Context, save_figure
from svmbands.report.summary import summarise
from svmbands.report.tables import accuracy_table, bands_table, weights_table
from svmbands.stages.loading import sha256
from svmbands.stages.tasks import FiguresTask, ReportTask


def pair_figures(task: FiguresTask, layout: Layout) -> None:
    context, ids = Context(task.classes, task.bands, task.simulated), safe_ids(task.classes)
    means = store.load(layout.work("census"), Census).means
    for pair in store.load(layout.work("pairs", task.batch), PairBatch).pairs:
        names = [ids[label] for label in pair.classes]
        save_figure(weights_figure(context, pair), layout.figure("weights", *names))
        spectra = spectra_figure(context, pair, task.references, means)
        save_figure(spectra, layout.figure("spectra", *names))


def report(task: ReportTask, layout: Layout) -> None:
    context = Context(task.classes, task.bands, task.simulated)
    census = store.load(layout.work("census"), Census)
    shared = store.load(layout.work("shared"), SharedResult)
    batches = [store.load(layout.work("pairs", batch), PairBatch) for batch in task.batches]
    pairs = [pair for batch in batches for pair in batch.pairs]

    for name, figure in overview_figures(context, pairs, shared):
        save_figure(figure, layout.figure(name))
    for label, preview in enumerate(census.intake.previews):
        path = layout.figure("plume", safe_ids(task.classes)[label])
        save_figure(plume_figure(context, label, preview), path)
    if task.is_scene:
        scene = store.load(layout.work("map"), SceneMap)
        save_figure(scene_figure(context, scene), layout.figure("map"))

    references = {name: sha256(path) for name, path in task.reference_files}
    summary = summarise(context, census, pairs, shared, task.config, references)
    write_text(layout.table("accuracy"), accuracy_table(context, pairs, shared))
    write_text(layout.table("weights"), weights_table(context, pairs))
    write_text(layout.table("bands"), bands_table(context, pairs, shared))
    write_text(layout / "report.html", render_page(context, summary, layout))
    write_text(layout / "summary.json", json.dumps(summary, indent=1, allow_nan=False) + "\n")
