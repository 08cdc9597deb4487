from svmbands.analysis.shared import shared_choice, shared_comparison
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    dataset = load(snakemake.input.dataset)
    count = settings["shared"]
    comparison = shared_comparison(dataset, settings["training"], snakemake.threads)
    save(snakemake.output.choice, shared_choice(comparison, count))
