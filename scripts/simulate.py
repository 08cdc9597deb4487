from svmbands.stages.job import run_job
from svmbands.stages.simulate import simulate

run_job(simulate)
