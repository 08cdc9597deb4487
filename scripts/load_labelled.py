from svmbands.stages.job import run_job
from svmbands.stages.labelled import load_labelled

run_job(load_labelled)
