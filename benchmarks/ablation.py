"""What each rule of the gas detector gains: `make bench-ablation`.

Each rule is switched off in turn, and small versions of the gas benchmarks are run again on the
same cubes. Real sulphur dioxide and methane are included if their folders are given.
"""

import argparse
import multiprocessing
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import spectral
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from benchmarks import etna, grounds
from benchmarks.commands import ROOT, header, row
from benchmarks.field_trials import CASES, UNTRAINED, trained
from benchmarks.gas_rules import RULES, RULES_OF_THE_SEARCH
from svmbands import InputError, predict
from tests.gas import field, trials
from tests.gas.strangers import plumes, strange_release
from tests.workflow.helpers import run_rules

SCENES, COUNTS = (600, 601), (8, 4, 2)
LOWER_IS_BETTER = ("false", "misnamed", "third", "off by", "logarithm")
render = cache(field.render)  # the workers inherit what the first trial has rendered


def outlines():
    """How much of what is kept from a release is plume, and how much of its plume is kept."""
    releases = []
    for seed, kind in enumerate([{}, {"strength": 0.25}, {"height": 0.3}, {"anchored": True}], 600):
        clear, frames, signals = strange_release(seed, seed, size=96, **kind)
        releases.append(("other gases", clear, frames, np.array(signals)))
    for (case, options), gas in zip(CASES.items(), cycle(trials.GASES)):
        release = render(gas, 600, **options)
        releases.append((case.lower(), list(release.clear), list(release.frames), release.snr))
    for seed in (600, 601):
        clear, frames, signals = strange_release(seed, seed, size=96, strength=0)
        releases.append(("no gas", clear, frames, np.array(signals)))
        release = render(None, seed, intruder="cloud")
        releases.append(("no gas", list(release.clear), list(release.frames), release.snr))
    for case, clear, frames, signals in releases:
        for given, name in ((clear, "with a background"), ([], "without a background")):
            found = np.zeros(signals.shape, dtype=bool)
            with suppress(InputError):
                found = plumes(given, frames)
            if case != "no gas":
                yield f"Release {name}, {case}: plume kept", found[signals >= 5].mean()
            yield f"Release {name}, {case}: false pixels", found[signals < 0.1].mean()


def field_maps(folder, models):
    """How a model of clean releases names the gases in new ones."""
    cases = [*CASES.items(), *((gas, {}) for gas in UNTRAINED), ("Mixture", {})]
    for turn, scene in enumerate(SCENES):
        gases = cycle(np.roll(trials.GASES, turn).tolist())
        for (case, options), gas in zip(cases, gases, strict=False):
            gas = (gas, next(gases)) if case == "Mixture" else case if case in UNTRAINED else gas
            release = render(gas, scene + 1, scene_seed=scene, frames=2, **options)
            for count in COUNTS if case == "Clean" else COUNTS[:2]:
                name = f"Map with {count} bands"
                with tempfile.TemporaryDirectory(dir=folder) as scratch:
                    results = trials.mapped(models[scene, count], Path(scratch, "cubes"), release)
                if case == "Clean":  # a change of one in this figure is one per cent of the limit
                    yield f"{name}: logarithm of the limit", np.log(results[0].limits[gas])
                if case == "Mixture":
                    both, third = trials.marked_in_overlap(results, release)
                    yield from (
                        (f"{name}, mixture: both present", both),
                        (f"{name}, mixture: a third present", third),
                    )
                elif case in UNTRAINED:
                    misnamed = trials.named_as(trials.GASES, results, release)
                    yield f"{name}, untrained gas: misnamed", misnamed
                else:
                    yield f"{name}, {case.lower()}: named", trials.named_as([gas], results, release)
                    false = trials.falsely_named(results, release)
                    yield f"{name}, {case.lower()}: false pixels", false


@cache
def even_mixture(scene):
    """One plume that holds two gases throughout, of which the second absorbs about half as much."""
    first, second = (field.absorption(gas) for gas in trials.GASES[:2])
    mixed = first + 0.45 * second * first.max() / second.max()
    with patch.object(field, "absorption", lambda _: mixed):
        return field.render(trials.GASES[0], scene + 1, scene_seed=scene, frames=2)


def even_mixtures(folder, models):
    for scene in SCENES:
        release = even_mixture(scene)
        results = trials.mapped(models[scene, 8], folder / f"even_{scene}", release)
        present = [trials.stack(results, "present", gas) for gas in trials.GASES[:2]]
        both = np.all(present, axis=0)[release.snr >= 10]
        yield "Map with 8 bands, even mixture: both present", both.mean()


def other_ground(folder, models, kinds):
    """What a model marks over ground that it was not trained on, mostly without a reference."""
    figures = "false pixels", "at its limit", "30 % plume", "45 % plume", "all plume"
    for gas, absorption in grounds.GASES.items():
        (place := folder / gas).mkdir()
        (place / "out").symlink_to(models[gas].parent)
        rng = np.random.default_rng(600)
        for ground in kinds:
            shares = grounds.shares_marked(place, grounds.scene(ground, rng), absorption, rng)
            yield from ((f"Other ground: {a}", b) for a, b in zip(figures, shares, strict=True))


def real_sulphur_dioxide(model):
    sky, mask = etna.DATA / "sky_*.hdr", etna.DATA / "clear_sky.npy"
    for time, amount in etna.CELLS.items():
        read = 0.0
        with suppress(InputError):
            (result,) = predict(model, etna.DATA / f"cell_{time}.hdr", background=sky)
            read = np.nan_to_num(np.nanmedian(result.amounts["SO2"]))
        yield "Real SO2: cells off by", abs(read / amount - 1)
    clear_sky = np.load(mask) > 0
    for frame in sorted(etna.DATA.glob("gas_*.hdr"))[::15]:
        marked = np.zeros(clear_sky.shape, dtype=bool)
        with suppress(InputError):
            marked = predict(model, frame, background=sky)[0].present["SO2"]
        plume = etna.plume_in(frame, clear_sky)
        yield "Real SO2: plume marked", marked[: etna.SKY_ROWS][plume].mean()
        yield "Real SO2: false pixels", marked[clear_sky].mean()


def real_methane(models, data):
    labels = spectral.envi.open(data / "plume_labels.hdr").read_band(0) > 0
    for count in (3, 5):
        marked = np.zeros(labels.shape, dtype=bool)
        with suppress(InputError):
            marked = predict(models["CH4", count], data / "plume.hdr")[0].present["CH4"]
        yield f"Real methane, {count} bands: F1", f1_score(labels.ravel(), marked.ravel())


def train_models(folder, options):
    def library_model(name, gases, background, count, **more):
        (place := folder / name).mkdir(exist_ok=True)
        library = {"gases": gases, "background": str(background), **more}
        config = {"library": library, "bands": {"shared": count}, "pairs": "none"}
        return run_rules(place, "train_shared", **config) / "model.h5"

    models = {}
    for scene in SCENES:
        (place := folder / str(scene)).mkdir()
        models |= {(scene, count): trained(place, scene, count, "releases") for count in COUNTS}
    rng, heading = np.random.default_rng(600), "wavelength (um),absorption (1/(ppm m))"
    clear = grounds.recorded(folder / "clear.hdr", grounds.scene(options.kinds[0], rng), rng)
    for gas, absorption in grounds.GASES.items():
        file, rows = folder / f"{gas}.csv", np.c_[grounds.FINE, absorption]
        np.savetxt(file, rows, delimiter=",", header=heading, comments="")
        models[gas] = library_model(gas, {"G": str(file)}, clear, 6)
    if etna.DATA.exists():
        gases = {"SO2": str(ROOT / "examples/so2_cross_section.csv")}
        models["SO2"] = library_model("SO2", gases, etna.DATA / "sky_*.hdr", 2)
    if options.methane:
        spectrum = str(ROOT / "examples/methane_absorption.csv")
        gases = {"CH4": {"spectrum": spectrum, "amount": [500, 4000]}}
        clear = options.methane / "clear.hdr"
        for count in (3, 5):
            models["CH4", count] = library_model(
                f"CH4_{count}", gases, clear, count, camera="moving"
            )
    return models


def measure(models, options, *, with_outlines=True):
    """Every figure, in per cent. Without `models`, they are trained first."""
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        (folder := Path(scratch, "maps")).mkdir()
        models = models or train_models(Path(scratch), options)
        parts = [field_maps(folder, models), other_ground(folder, models, options.kinds)]
        parts.append(even_mixtures(folder, models))
        if with_outlines:
            parts.append(outlines())
        if "SO2" in models:
            parts.append(real_sulphur_dioxide(models["SO2"]))
        if options.methane:
            parts.append(real_methane(models, options.methane))
        shares = defaultdict(list)
        for name, share in (each for part in parts for each in part):
            shares[name].append(100 * share)
    return {name: np.mean(values) for name, values in shares.items()}


def without(rule, models, options):
    if rule in RULES_OF_THE_SEARCH:
        with patch(*RULES_OF_THE_SEARCH[rule]):
            return measure(None, options, with_outlines=False)
    with patch(*RULES[rule]):
        return measure(models, options)


def changes(before, after, sign):
    """The three figures that get worse most, or with a `sign` of -1 better."""
    moves = []
    for name, value in after.items():
        fall = (before[name] - value) * (-1 if any(w in name for w in LOWER_IS_BETTER) else 1)
        noise = 0.1 if "false" in name else 1.0
        if sign * fall >= noise:
            moves.append((sign * fall / noise, f"{name} {before[name]:.1f} → {value:.1f}"))
    return "; ".join(text for _, text in sorted(moves, reverse=True)[:3]) or "none"


def main():
    rules = [*RULES, *RULES_OF_THE_SEARCH]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", nargs="*", choices=rules, default=rules, metavar="RULE")
    parser.add_argument("--methane", type=lambda text: Path(text).absolute())
    parser.add_argument("--emissivities")
    options = parser.parse_args()
    options.kinds = list(grounds.emissivities(options.emissivities).values())
    with tempfile.TemporaryDirectory() as scratch:
        models = train_models(Path(scratch), options)
        before = measure(models, options)
        header("With all rules", "%")
        for name, value in before.items():
            row(name, f"{value:.2f}")
        header("Without this rule", "Worse, in %", "Better, in %")
        with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
            runs = [pool.submit(without, rule, models, options) for rule in options.rules]
            for rule, after in zip(options.rules, runs, strict=True):
                if after.exception():
                    row(rule, f"It fails: {after.exception()!r}", "")
                else:
                    row(rule, *(changes(before, after.result(), sign) for sign in (1, -1)))


if __name__ == "__main__":
    main()
