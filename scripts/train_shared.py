from svmbands.analysis.shared import assess_shared, choose_shared, shared_comparison
from svmbands.runner.job import job
from svmbands.sensor.model_file import save_model
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    dataset, count = load(snakemake.input.dataset), settings.pop("shared")
    comparison = shared_comparison(dataset, **settings, threads=snakemake.threads)
    result, model = assess_shared(comparison, choose_shared(comparison, count))
    save(snakemake.output.result, result)
    save_model(snakemake.output.model, model)
