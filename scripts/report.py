from svmbands.stages.job import run_job
from svmbands.stages.report import report

run_job(report)
