from svmbands.runner.job import job
from svmbands.storage.work import save

with job(snakemake) as settings:
    source = settings.pop("source")
    save(snakemake.output.survey, source.survey(**settings))
