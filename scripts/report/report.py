from pathlib import Path

from svmbands.report.figures.overview import overview_figures
from svmbands.report.figures.style import save_figures
from svmbands.report.filters import Order
from svmbands.report.page import render_page
from svmbands.report.repeats import every_split
from svmbands.report.summary import summarise, summary_text
from svmbands.report.tables import tables
from svmbands.runner.job import job
from svmbands.storage.atomic import write_text
from svmbands.storage.work import load

with job(snakemake) as settings:
    given, wanted = snakemake.input, snakemake.output
    overview, shared = load(given.overview), load(given.shared)
    pairs = [pair for file in given.pairs for pair in load(file)]
    scene, filters = (load(files[0]) if files else None for files in (given.scene, given.filters))
    detections = [each for file in given.detection for each in load(file)]
    splits = every_split(shared, [each for file in given.repeats for each in load(file)])
    summary = summarise(overview, pairs, shared, detections, filters, splits, **settings)
    repeats = summary.get("repeats")
    figures = overview_figures(overview, pairs, shared, scene, detections, filters, repeats)
    save_figures(figures, wanted.figures)
    order = Order.of(shared, filters)
    texts = tables(overview, pairs, shared, order, summary)
    for file in wanted.tables:
        write_text(file, texts[Path(file).stem])
    pictures = [*wanted.figures, *given.figures]
    write_text(wanted.page, render_page(overview, summary, order, pictures, snakemake.threads))
    write_text(wanted.summary, summary_text(summary))
