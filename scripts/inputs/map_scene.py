from svmbands.runner.job import job
from svmbands.sensor.model_file import read_model
from svmbands.storage.work import load, save
from svmbands.tasks.scene_map import map_scene

with job(snakemake) as settings:
    model = read_model(snakemake.input.model)
    dataset = load(snakemake.input.dataset)
    save(snakemake.output.scene, map_scene(model, dataset, **settings))
