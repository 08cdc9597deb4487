from svmbands.analysis.shared import shared_comparison
from svmbands.runner.job import job
from svmbands.sensor.model_file import save_model
from svmbands.storage.work import load, save
from svmbands.tasks.registry import assessment_for

with job(snakemake) as settings:
    dataset = load(snakemake.input.dataset)
    plan = settings["filter_plan"]
    comparison = shared_comparison(dataset, settings["training"], snakemake.threads)
    result = assessment_for(dataset.task).filters(comparison, load(snakemake.input.shared), plan)
    save(snakemake.output.result, result)
    save_model(snakemake.output.model, result.stored.model)
