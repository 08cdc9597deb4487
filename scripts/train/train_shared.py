from svmbands.analysis.shared import shared_comparison
from svmbands.runner.job import job
from svmbands.sensor.model_file import save_model
from svmbands.storage.work import load, save
from svmbands.tasks.registry import assessment_for

with job(snakemake) as settings:
    dataset = load(snakemake.input.dataset)
    choice = load(snakemake.input.choice)
    comparison = shared_comparison(dataset, settings["training"], snakemake.threads)
    assess = assessment_for(dataset.task).shared
    result, model = assess(comparison, choice, load(snakemake.input.even))
    save(snakemake.output.result, result)
    save_model(snakemake.output.model, model)
