from functools import partial

from svmbands.analysis.shared_bands import assess_shared, shared_problems
from svmbands.report.early import announce
from svmbands.runner.job import job
from svmbands.sensor.model import as_one_model
from svmbands.sensor.model_file import save_model
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    given, config = snakemake.input, settings["answer_config"]
    problems = shared_problems(load(given.dataset), settings["training"], snakemake.threads)
    other_splits = [split for file in given.other_splits for split in load(file)]
    # Where filters are stored, their own job gives the answer.
    on_answer = (
        None if settings["stores_filters"] else partial(announce, load(given.overview), config)
    )
    results = assess_shared(problems, settings["shared"], other_splits, on_answer)
    save(snakemake.output.result, results)
    save_model(snakemake.output.model, as_one_model([each.stored.model for each in results]))
