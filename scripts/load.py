from svmbands.stages.job import run_job
from svmbands.stages.releases import load

run_job(load)
