from svmbands.analysis.pixels_file import save_pixels
from svmbands.analysis.split_dataset import split_dataset
from svmbands.core.pixels import join
from svmbands.runner.job import job
from svmbands.storage.work import load, save
from svmbands.tasks.registry import task_for

with job(snakemake) as settings:
    pixels = join([load(file) for file in snakemake.input.pixels])
    plan = settings["splitting"]
    dataset, overview = split_dataset(pixels, *task_for(plan.task), plan, settings["seed"])
    save(snakemake.output.dataset, dataset)
    save(snakemake.output.overview, overview)
    save_pixels(snakemake.output.pixels, dataset)
