from svmbands.report.figures.pairs import pair_figures
from svmbands.report.figures.style import save_figures
from svmbands.runner.job import job
from svmbands.storage.work import load

with job(snakemake) as settings:
    overview, pairs = load(snakemake.input.overview), load(snakemake.input.results)
    save_figures(pair_figures(overview, pairs, **settings), snakemake.output.figures)
