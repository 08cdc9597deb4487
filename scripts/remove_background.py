from svmbands.stages.job import run_job
from svmbands.stages.releases import remove_background

run_job(remove_background)
