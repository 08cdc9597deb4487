from svmbands.stages.job import run_job
from svmbands.stages.releases import cluster

run_job(cluster)
