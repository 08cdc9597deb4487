from svmbands.analysis.filter_sets import fold_filter_outcomes
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    dataset = load(snakemake.input.dataset)
    plans = settings["training"], settings["filter_plan"]
    folds = load(snakemake.input.folds)
    save(snakemake.output.results, [fold_filter_outcomes(dataset, fold, *plans) for fold in folds])
