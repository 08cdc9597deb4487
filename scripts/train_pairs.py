from svmbands.stages.job import run_job
from svmbands.stages.train import train_pairs

run_job(train_pairs)
