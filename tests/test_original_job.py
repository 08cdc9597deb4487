"""The steps of the original job, in the order of CONTRIBUTING.md, and without Snakemake."""

import numpy as np

from svmbands.analysis.pairs import assess_pair, choose_pair
from svmbands.analysis.split_dataset import split_dataset
from svmbands.core.pixels import join
from svmbands.report.figures.pairs import spectra_figure, weights_figure
from svmbands.report.pair_view import PairView
from svmbands.report.summary_keys import score_keys
from svmbands.sources.gases.robust_recipe import RobustRecipe
from svmbands.study.load import load_study
from svmbands.tasks.registry import task_for
from tests.workflow.helpers import save_config, save_release


def test_cubes_become_a_pairs_weights_accuracies_and_spectra(tmp_path):
    releases = {name: save_release(tmp_path / name, 0, gas)[0] for gas, name in enumerate("AB")}
    study = load_study(save_config(tmp_path, releases=releases))
    job, plumes = study.job_settings(), []
    for release in job["sources"]:
        surveyed = release.survey(bands=job["bands"], exclude=job["exclude"])
        recipe = RobustRecipe.of(release, surveyed, job["bands"], job["physics"])
        background = recipe.estimate_background()
        limits = {key: job[key] for key in ("max_pixels", "n_frames", "test_cubes")}
        plumes.append(recipe.plume_pixels(surveyed, background, **limits))

    plan = job["splitting"]
    data, overview = split_dataset(join(plumes), *task_for(plan.task), plan, job["seed"])
    choice = choose_pair(data, (0, 1), None, job["training"])
    result = assess_pair(choice, [], with_path=False)

    entry = score_keys(overview.target, {}).of_pair(overview, result)
    assert np.flatnonzero(result.l1.weights).tolist() == result.filters.support.tolist()
    assert len(entry["kept"]) <= 5
    assert min(entry["accuracy"]["full"], entry["accuracy"]["reduced"]) > 0.95

    view = PairView.of(entry, overview, {})
    assert "weight" in weights_figure(view).axes[0].get_ylabel()
    assert spectra_figure(view).axes[0].lines
