"""How summary.json describes the bands, the files and the split."""

from dataclasses import asdict

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.arrays import Tree
from svmbands.core.provenance import FileCount


def data_keys(data: DatasetSummary) -> Tree:
    """Return the keys that every study has before anything is trained."""
    bands = data.bands
    return {
        "simulated": data.simulated,
        "computed": data.computed,
        "target": data.target,
        "bands": {
            "centres": bands.centres,
            "widths": bands.widths,
            "unit": bands.unit,
            "count": bands.count,
            "excluded": data.excluded,
            "bad": data.bad,
        },
        "split": {
            "by": " and ".join(sorted(set(data.split_by))),
            "folds": data.folds or None,
            "optimistic": any(each.code == "optimistic-split" for each in data.provenance.notices),
            "repeats_grouped": data.repeats,
            "intervals_resample": data.interval_unit,
        },
        "standardize": {
            "by": data.scaling.by,
            "centre": data.scaling.centre,
            "spread": data.scaling.spread,
        },
        "passed_over": list(map(asdict, dict.fromkeys(data.provenance.passed_over))),
        "sources": list(map(_source, data.provenance.files)),
    }


def _source(file: FileCount) -> Tree:
    counts = {"name": file.name, "pixels": file.pixels, "no_data_pixels": file.no_data_pixels}
    if file.intruder_pixels is not None:
        counts["intruder_pixels"] = file.intruder_pixels
    return counts
