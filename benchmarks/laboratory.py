"""Whole runs on a laboratory's data: `make bench-laboratory`.

Without options it runs 500 simulated specimens, which need 9 GB of scratch space.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from examples.write_specimens import CLASSES, write


def run(folder, **config):
    """The summary of a run of the shared bands."""
    (folder / "config.yaml").write_text(json.dumps(config | {"pairs": "none", "output": "out"}))
    command = [sys.executable, "-m", "svmbands", "run", folder / "config.yaml"]
    subprocess.run(command, check=True, capture_output=True)
    return json.loads((folder / "out/summary.json").read_text())


def table_section(file, label, group=None):
    return {"file": str(Path(file).resolve()), "label": label, "group": group}


def six_bands(folder, table):
    bands = {"shared": 6, "spacing": "20 nm"}
    repeats = run(folder, table=table, bands=bands, split={"repeats": 20}, seed=100)["repeats"]
    for name, mean in repeats["mean"].items():
        print(f"{name}: {100 * mean:.1f} ± {100 * repeats['spread'][name]:.1f} % over 20 splits")


def counts_by_seed(folder, table):
    for seed in range(100, 105):
        shared = run(folder, table=table, seed=seed)["shared"]
        sensor, best = 100 * shared["accuracy"]["sensor"], 100 * shared["best_full"]["accuracy"]
        print(f"Seed {seed}: {len(shared['kept'])} bands give {sensor:.1f} %, all {best:.1f} %")


def many_specimens(folder, count=500):
    write(folder, count, columns=200, n_bands=200, square=True, seed=100)
    cubes = {name: f"{name}/*/capture/{name}_*.hdr" for name in CLASSES}
    references = {key: f"{{folder}}/{key.upper()}REF_{{stem}}.hdr" for key in ("white", "dark")}
    start = time.perf_counter()
    shared = run(folder, specimens={"cubes": cubes}, calibration=references)["shared"]
    print(f"{count} simulated specimens of 200 × 200 × 200: {time.perf_counter() - start:.0f} s")
    print(f"{len(shared['kept'])} bands get {100 * shared['specimen_accuracy']['sensor']:.1f} %")
    for log in sorted(folder.glob("out/logs/*.tsv")):
        (row,) = csv.DictReader(log.read_text().splitlines(), delimiter="\t")
        print(f"{log.stem}: {float(row['s']):.0f} s, {float(row['max_rss']):.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--six-bands", nargs="+", metavar="FILE LABEL [GROUP]")
    parser.add_argument("--counts", nargs="+", metavar="FILE LABEL [GROUP]")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.six_bands:
            six_bands(Path(folder), table_section(*options.six_bands))
        elif options.counts:
            counts_by_seed(Path(folder), table_section(*options.counts))
        else:
            many_specimens(Path(folder))


if __name__ == "__main__":
    main()
