from svmbands.runner.job import job
from svmbands.storage.work import load, save, save_image

with job(snakemake) as settings:
    source = settings.pop("source")
    background = source.estimate_background(load(snakemake.input.survey), **settings)
    save_image(snakemake.output.reference, background.reference)
    save_image(snakemake.output.pattern, background.pattern)
    save(snakemake.output.changes, (background.plume_free, background.aligned))
