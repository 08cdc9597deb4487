from svmbands.stages.job import run_job
from svmbands.stages.train import train_shared

run_job(train_shared)
