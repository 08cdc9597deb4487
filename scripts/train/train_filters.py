from functools import partial

from svmbands.analysis.filter_sets import assess_filters
from svmbands.analysis.shared_bands import shared_problems
from svmbands.report.early import announce
from svmbands.runner.job import job
from svmbands.sensor.model import as_one_model
from svmbands.sensor.model_file import save_model
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    given = snakemake.input
    problems = shared_problems(load(given.dataset), settings["training"], snakemake.threads)
    folds = [fold for file in given.folds for fold in load(file)]
    shared, config = load(given.shared), settings["answer_config"]
    on_answer = (
        partial(announce, load(given.overview), config, shared)
        if settings["stores_filters"]
        else None
    )
    results = assess_filters(problems, shared, settings["filter_plan"], folds, on_answer)
    save(snakemake.output.result, results)
    models = [each.stored_set.stored.model for each in results]
    save_model(snakemake.output.model, as_one_model(models))
