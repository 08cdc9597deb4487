from svmbands.analysis.curve import completed_curve, resumed_problems
from svmbands.analysis.shared_bands import shared_problems
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    given = snakemake.input
    problems = shared_problems(load(given.dataset), settings["training"], snakemake.threads)
    resumed = resumed_problems(problems, load(given.shared))
    save(snakemake.output.curves, [completed_curve(*each) for each in resumed])
