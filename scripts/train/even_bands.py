from svmbands.analysis.shared import evenly_spaced_scores, shared_comparison
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    comparison = shared_comparison(load(snakemake.input.dataset), settings["training"])
    save(snakemake.output.scores, evenly_spaced_scores(comparison))
