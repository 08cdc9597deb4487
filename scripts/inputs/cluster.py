from svmbands.gas.frames.background import Background
from svmbands.runner.job import job
from svmbands.storage.work import load, load_image, save

with job(snakemake) as settings:
    given = snakemake.input
    source = settings.pop("source")
    changes, aligned = load(given.changes)
    background = Background(
        load_image(given.reference), changes, load_image(given.pattern), aligned
    )
    save(snakemake.output.pixels, source.plume_pixels(load(given.survey), background, **settings))
