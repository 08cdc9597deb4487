from svmbands.analysis.pairs import assess_pair, choose_pair
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    dataset = load(snakemake.input.dataset)
    keep, plan = settings["keep"], settings["training"]
    choices = (choose_pair(dataset, pair, keep, plan) for pair in settings["pairs"])
    save(snakemake.output.results, list(map(assess_pair, choices)))
