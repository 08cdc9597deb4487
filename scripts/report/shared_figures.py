from svmbands.report.figures.overview import shared_figures
from svmbands.report.figures.style import save_figures
from svmbands.runner.job import job
from svmbands.storage.work import load

with job(snakemake):
    given = snakemake.input
    filters = load(given.filters[0]) if given.filters else None
    figures = shared_figures(load(given.overview), load(given.shared), filters)
    save_figures(figures, snakemake.output.figures)
