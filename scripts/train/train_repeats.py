from svmbands.analysis.repeats import repeat_analysis
from svmbands.core.pixels import join
from svmbands.runner.job import job
from svmbands.storage.work import load, save
from svmbands.tasks.registry import assessment_for, task_for

with job(snakemake) as settings:
    pixels = join([load(file) for file in snakemake.input.pixels])
    numbers = settings.pop("repeats")
    task = task_for(settings["splitting"].task)
    score = assessment_for(task).repeat
    results = [repeat_analysis(pixels, n, task, **settings, score=score) for n in numbers]
    save(snakemake.output.results, results)
