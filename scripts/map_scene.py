from svmbands.stages.job import run_job
from svmbands.stages.labelled import map_scene

run_job(map_scene)
