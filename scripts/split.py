from svmbands.stages.job import run_job
from svmbands.stages.split import split

run_job(split)
