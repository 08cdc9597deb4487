from svmbands.analysis.scene_map import map_scene
from svmbands.runner.job import job
from svmbands.sensor.model_file import load_model
from svmbands.storage.work import load, save

with job(snakemake) as settings:
    model, dataset = load_model(snakemake.input.model), load(snakemake.input.dataset)
    save(snakemake.output.scene, map_scene(model, dataset, **settings))
