from svmbands.runner.job import job
from svmbands.sources.gases.simulated import write_release

with job(snakemake) as settings:
    write_release(snakemake.output.headers, **settings)
