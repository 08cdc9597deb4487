from svmbands.analysis.shared import assess_shared, shared_comparison
from svmbands.runner.job import job
from svmbands.sensor.model_file import save_model
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    given = snakemake.input
    comparison = shared_comparison(load(given.dataset), settings["training"], snakemake.threads)
    other_splits = [split for file in given.other_splits for split in load(file)]
    result = assess_shared(comparison, load(given.choice), load(given.even), other_splits)
    save(snakemake.output.result, result)
    save_model(snakemake.output.model, result.stored.model)
