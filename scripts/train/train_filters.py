from svmbands.analysis.filter_sets import assess_filters
from svmbands.analysis.shared import shared_comparison
from svmbands.runner.job import job
from svmbands.sensor.model_file import save_model
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    given = snakemake.input
    comparison = shared_comparison(load(given.dataset), settings["training"], snakemake.threads)
    folds = [fold for file in given.folds for fold in load(file)]
    result = assess_filters(comparison, load(given.shared), settings["filter_plan"], folds)
    save(snakemake.output.result, result)
    save_model(snakemake.output.model, result.in_use.stored.model)
