from svmbands.analysis.repeats import repeat_analysis
from svmbands.core.pixels import join
from svmbands.runner.job import job
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    pixels, numbers = join(list(map(load, snakemake.input.pixels))), settings.pop("repeats")
    save(snakemake.output.results, [repeat_analysis(pixels, n, **settings) for n in numbers])
