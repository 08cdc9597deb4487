from svmbands.report.build import sections_of, write_figures
from svmbands.report.results import Results
from svmbands.runner.job import job

with job(snakemake) as settings:
    results = Results(dict(snakemake.input.items()), settings)
    write_figures(sections_of(results), snakemake.output.figures)
