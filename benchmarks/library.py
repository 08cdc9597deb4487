"""Do the stated figures hold on the field simulator's releases? `make bench-library`."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from tests.gas import field
from tests.gas.trials import (
    GASES,
    falsely_named,
    library_config,
    mapped,
    measured_limit,
    named_as,
    releases_config,
    stack,
)
from tests.workflow.helpers import run_rules, summary_of


def from_spectra(folder, scene):
    """For each gas: the share named, then limit, false alarms and amount as ratios."""
    library = library_config(folder, scene_seed=scene)
    output = run_rules(folder, library=library, bands={"shared": 5, "keep": 2})
    detection, model, rows = summary_of(output)["detection"], output / "model.h5", []
    for label, gas in enumerate(GASES, 1):
        release = field.render(gas, scene + 1, scene_seed=scene)
        results, true = mapped(model, folder / gas, release), release.cl[gas]
        classes, scores = stack(results, "classes"), stack(results, "scores", gas)
        limit = measured_limit(true, scores > detection["threshold"])
        thin = (release.snr >= 5) & (true * field.absorption(gas).max() < 0.5)
        rows.append(
            [
                100 * (classes[release.snr >= 8] == label).mean(),
                detection["gases"][gas]["limit"]["sensor"] / limit,
                falsely_named(results, release, below=0.1) / detection["false_alarm_rate"],
                np.nanmedian(stack(results, "amounts", gas)[thin] / true[thin]),
            ]
        )
    return rows


def from_releases(folder, scene, count, strength):
    """For each gas: `found` as reported, and what `predict` finds of a new release."""
    options = {"scene_seed": scene, "strength": strength}
    releases = releases_config(folder, seed=scene, **options)[0]
    output = run_rules(folder, releases=releases, bands={"shared": count, "keep": 2})
    rows = []
    for gas, stated in summary_of(output)["detection"]["gases"].items():
        release = field.render(gas, scene + 1, **options)
        results = mapped(output / "model.h5", folder / gas, release)
        rows.append([100 * stated["found"], 100 * named_as(GASES, results, release)])
    return rows


def over(scenes, trial, *arguments):
    """Scenes × gases × figures."""
    results = []
    for scene in scenes:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(trial(Path(scratch), scene, *arguments))
    return np.array(results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=400, help="0-19 served development")
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    scenes = range(options.first_seed, options.first_seed + options.seeds)
    print("| Gas | Named, % | Limit | False alarms | Amount |\n" + "| --- " * 5 + "|")
    for gas, columns in zip(GASES, over(scenes, from_spectra).transpose(1, 2, 0), strict=True):
        digits = zip(columns, (1, 2, 2, 2), strict=True)
        cells = [f"{v.mean():.{d}f} ({v.min():.{d}f} to {v.max():.{d}f})" for v, d in digits]
        print(f"| {gas} | {' | '.join(cells)} |", flush=True)
    print("\n| Bands | Strength | Reported, % | New release, % | Largest gap |")
    print("| --- " * 5 + "|")
    for count, strength in ((5, 1), (3, 0.4), (2, 1)):
        reported, new = over(scenes, from_releases, count, strength).reshape(-1, 2).T
        cells = f"{reported.mean():.1f} | {new.mean():.1f} | {np.abs(reported - new).max():.1f}"
        print(f"| {count} | {strength} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
