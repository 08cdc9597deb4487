from svmbands.gas.frames.background import Background
from svmbands.runner.job import job
from svmbands.storage.work import load, load_image, save

with job(snakemake) as settings:
    given = snakemake.input
    source, survey, (changes, aligned) = (
        settings.pop("source"),
        *map(load, (given.survey, given.changes)),
    )
    background = Background(
        load_image(given.reference), changes, load_image(given.pattern), aligned
    )
    save(snakemake.output.pixels, source.plume_pixels(survey, background, **settings))
