from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    source = settings.pop("source")
    save(snakemake.output.pixels, source.pixels(load(snakemake.input.survey), **settings))
