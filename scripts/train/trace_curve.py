from svmbands.analysis.curve import completed_curve, resumed_comparisons
from svmbands.analysis.shared import shared_comparisons
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    given = snakemake.input
    comparisons = shared_comparisons(load(given.dataset), settings["training"], snakemake.threads)
    resumed = resumed_comparisons(comparisons, load(given.shared))
    save(snakemake.output.curves, [completed_curve(*each) for each in resumed])
