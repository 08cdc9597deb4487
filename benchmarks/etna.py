"""Real sulphur dioxide: calibration cells and Etna's plume. The last part of `make etna`."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.commands import header, row, run
from svmbands import predict, read_cube
from tests.workflow.helpers import summary_of

ROOT = Path(__file__).parents[1]
DATA, MODEL = ROOT / "examples/data/etna", ROOT / "results/etna/model.h5"
CELLS = {"070030": 167, "070104": 347, "070138": 776}  # ppm·m, each known to about 20 %
SKY_ROWS = 46  # the mountain begins here
PLAIN_DEPTH = 0.05  # about 100 ppm·m


def plume_in(frame, clear_sky):
    """By the apparent absorbance, as users of such cameras compute it."""
    sky = np.mean([read_cube(path).data for path in DATA.glob("sky_*.hdr")], axis=0)
    with np.errstate(all="ignore"):
        depth = np.log(sky / read_cube(frame).data) @ [1, -1]
    return (depth - np.median(depth[clear_sky]) > PLAIN_DEPTH)[:SKY_ROWS]


def main():
    sky, mask = DATA / "sky_*.hdr", DATA / "clear_sky.npy"
    header("Cell, ppm·m", "Read")
    for time, amount in CELLS.items():
        (result,) = predict(MODEL, DATA / f"cell_{time}.hdr", background=sky)
        row(amount, f"{np.nanmedian(result.amounts['SO2']):.0f}")

    frames, clear_sky = sorted(DATA.glob("gas_*.hdr")), np.load(mask) > 0
    plumes = np.array([plume_in(frame, clear_sky) for frame in frames])

    def shares(results):
        marked = np.array([each.present["SO2"] for each in results])
        parts = marked[:, :SKY_ROWS][plumes], marked[:, clear_sky]
        return [f"{100 * part.mean():.1f}" for part in parts]

    header("Given", "Plume marked, %", "Clear patch marked, %", "Limit, ppm·m")
    for name, given in {
        "Other sky, and the clear patch": {"background": sky, "clear": mask},
        "Other sky": {"background": sky},
        "The clear patch": {"clear": mask},
    }.items():
        results = [predict(MODEL, frame, **given)[0] for frame in frames]
        limit = np.median([each.limits["SO2"] for each in results])
        row(name, *shares(results), f"{limit:.0f}")

    with tempfile.TemporaryDirectory() as folder:
        release = {"cubes": str(DATA / "gas_*.hdr"), "background": str(sky)}
        spectrum = str(ROOT / "examples/so2_cross_section.csv")
        run(Path(folder), releases={"SO2": release}, references={"SO2": spectrum})
        output = Path(folder, "out")
        cubes = summary_of(output)["detection"]["cubes"]
        results = predict(output / "model.h5", frames, background=sky)
    header("As a release, frames with a plume", "Plume marked, %", "Clear patch marked, %")
    row(f"{cubes['found']} of {cubes['given']}", *shares(results))


if __name__ == "__main__":
    main()
