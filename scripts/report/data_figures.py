from svmbands.report.figures.overview import data_figures
from svmbands.report.figures.style import save_figures
from svmbands.runner.job import job
from svmbands.storage.work import load

with job(snakemake):
    save_figures(data_figures(load(snakemake.input.overview)), snakemake.output.figures)
