from svmbands.stages.job import run_job
from svmbands.stages.report import pair_figures

run_job(pair_figures)
