from svmbands.analysis.pairs import assess_pair, choose_pair
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    dataset = load(snakemake.input.dataset)
    shared = load(snakemake.input.shared)
    keep, plan = settings["keep"], settings["training"]
    choices = (choose_pair(dataset, pair, shared.filters, keep, plan) for pair in settings["pairs"])
    save(snakemake.output.results, [assess_pair(*choice) for choice in choices])
