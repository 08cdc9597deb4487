"""model.h5, key by key. These names are the format, whatever the classes come to be called."""

from pathlib import Path
from typing import Any

import numpy as np

from svmbands.core.bands import Bands
from svmbands.core.filters import Filters
from svmbands.core.gaussian import Gaussian
from svmbands.core.provenance import Reading
from svmbands.gas.detection.matched import Targets
from svmbands.gas.detection.shapes import GasShapes
from svmbands.gas.detection.signatures import GasSignatures
from svmbands.gas.physics.absorber import Absorber
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.preprocess.chain import Preprocessing, Step
from svmbands.preprocess.scaling import Scaling
from svmbands.preprocess.spectral import Absorbance, Msc, Snv
from svmbands.sensor.backdrop import Backdrop
from svmbands.sensor.model import SensorModel
from svmbands.sensor.sensing import Sensing
from svmbands.sensor.training_range import TrainingRange
from svmbands.solver.classifier import Classifier
from svmbands.storage.hdf5 import open_tree, save_tree

FORMAT = 5
_KIND = "Model"


def save_model(path: str | Path, model: SensorModel) -> None:
    """In the first format that holds the model, since release 0.1.0 takes a new key for damage."""
    gas, scaling = model.preprocessing.step(GasSignatures), model.preprocessing.step(Scaling)
    assert scaling is not None
    bands, classifier = model.bands, model.classifier
    tree: dict[str, Any] = {
        "classes": model.classes,
        "bands": {"count": bands.count, "centres": bands.centres, "unit": bands.unit},
        "kept": model.filters.support,
        "recipe": {
            "scaling": scaling.by,
            "gas": gas
            and {"signatures": gas.signatures, "matched": gas.matched, "damping": gas.damping},
            "centre": scaling.centre,
            "spread": scaling.spread,
        },
        "machine": {
            "coefficients": classifier.coefficients,
            "intercepts": classifier.intercepts,
            "C": classifier.C,
            "vectors": classifier.vectors,
            "gamma": classifier.gamma,
            "solvers": classifier.solvers,
            "gap": classifier.gap,
        },
        "simulated": model.simulated,
        "version": model.version,
    }
    if model.calibration:
        tree["bands"]["widths"], tree["sensing"] = bands.widths, _sensing_tree(model.calibration)
    if model.level:
        tree["bands"]["widths"] = bands.widths
        tree["level"] = {"low": model.level.low, "high": model.level.high}
    version = 3 if model.level else 2 if model.calibration else 1
    if (filters := model.filters).response is not None:
        shapes = {"centres": filters.centres, "widths": filters.widths}
        version, tree["filters"] = 4, {"response": filters.response, **shapes}
    if laboratory := _laboratory_tree(model):
        version, tree["laboratory"] = 5, laboratory
    save_tree(Path(path), _KIND, version, tree)


def load_model(path: str | Path) -> SensorModel:
    """Keys that this release does not know are ignored."""
    with open_tree(Path(path), _KIND, FORMAT) as tree:
        bands, recipe, machine = tree["bands"], tree["recipe"], tree["machine"]
        laboratory = tree.get("laboratory", {})
        steps: list[Step] = list(map(_step, laboratory.get("steps", [])))
        steps.append(Scaling(recipe["scaling"], recipe["centre"], recipe["spread"]))
        backdrop = laboratory.get("backdrop")
        sensing = _sensing(tree["sensing"]) if "sensing" in tree else None
        level, filters = tree.get("level"), tree.get("filters", {})
        if gas := recipe["gas"]:
            arrays = gas["signatures"], gas["matched"], gas["damping"]
            steps.insert(0, GasSignatures(*arrays, sensing is None or sensing.light.two_sided))
        return SensorModel(
            classes=tree["classes"],
            bands=Bands(bands["count"], bands["centres"], bands["unit"], bands.get("widths")),
            filters=Filters(tree["kept"], *map(filters.get, ("response", "centres", "widths"))),
            preprocessing=Preprocessing(steps),
            classifier=Classifier(
                coefficients=machine["coefficients"],
                intercepts=machine["intercepts"],
                C=machine["C"],
                vectors=machine["vectors"],
                gamma=machine["gamma"],
                solvers=machine["solvers"],
                gap=machine["gap"],
                shrinkage=laboratory.get("shrinkage"),
            ),
            target="plume" if gas else "surface",
            simulated=tree["simulated"],
            calibration=sensing,
            level=TrainingRange(level["low"], level["high"]) if level else None,
            version=tree["version"],
            reading=Reading(
                calibrated=laboratory.get("calibrated", False),
                with_dark=laboratory.get("with_dark", False),
                no_data=laboratory.get("no_data", []),
            ),
            backdrop=backdrop and _backdrop(backdrop),
        )


def _laboratory_tree(model: SensorModel) -> dict[str, Any]:
    """Only what the model has."""
    steps, backdrop = list[dict[str, Any]](), model.backdrop
    for step in model.preprocessing.steps:
        if isinstance(step, Absorbance):
            steps.append({"step": "absorbance", "floor": step.floor})
        elif isinstance(step, Msc):
            steps.append({"step": "msc", "mean": step.mean})
        elif isinstance(step, Snv):
            steps.append({"step": "snv"})
    tree = {
        "steps": steps,
        "shrinkage": model.classifier.shrinkage,
        "calibrated": model.reading.calibrated,
        "with_dark": model.reading.with_dark,
        "no_data": model.reading.no_data,
        "backdrop": backdrop and _backdrop_tree(backdrop),
    }
    return {key: value for key, value in tree.items() if value}


def _step(tree: dict[str, Any]) -> Step:
    if tree["step"] == "absorbance":
        return Absorbance(tree["floor"])
    return Snv() if tree["step"] == "snv" else Msc(tree["mean"])


def _sensing_tree(sensing: Sensing) -> dict[str, Any]:
    light, targets, shapes = sensing.light, sensing.targets, sensing.shapes
    tree: dict[str, Any] = {
        "light": {"air": light.air, "logarithmic": light.logarithmic, "contrast": light.contrast},
        "targets": {
            "signatures": targets.signatures,
            "variants": targets.variants,
            "nulls": targets.nulls,
            "lookalikes": targets.lookalikes,
        },
        "spectra": [
            each
            and {
                "name": each.name,
                "amounts": each.amounts,
                "depths": each.depths,
                "quantitative": each.quantitative,
                "span": each.span,
            }
            for each in sensing.spectra
        ],
        "false_alarm_rate": sensing.false_alarm_rate,
        "single_pixels": sensing.single_pixels,
        "moving": sensing.moving,
        "threshold_alone": sensing.threshold_alone,
        "threshold_with_reference": sensing.threshold_with_reference,
    }
    if shapes:
        tree["shapes"] = {"thin": shapes.thin, "thick": shapes.thick, "intruder": shapes.intruder}
    return tree


def _sensing(tree: dict[str, Any]) -> Sensing:
    light = RadianceModel(*(tree["light"][key] for key in ("air", "logarithmic", "contrast")))
    rows = [tree["targets"][key] for key in ("signatures", "variants", "nulls", "lookalikes")]
    shapes = tree.get("shapes")
    return Sensing(
        light=light,
        targets=Targets(rows[0], rows[1], rows[2], rows[3], light.two_sided),
        spectra=[
            each
            and Absorber(
                each["name"],
                each["amounts"],
                each["depths"],
                each["quantitative"],
                each["span"] and tuple(each["span"]),
            )
            for each in tree["spectra"]
        ],
        false_alarm_rate=tree["false_alarm_rate"],
        single_pixels=tree["single_pixels"],
        moving=tree["moving"],
        threshold_alone=tree["threshold_alone"],
        threshold_with_reference=tree["threshold_with_reference"],
        shapes=shapes and GasShapes(shapes["thin"], shapes["thick"], shapes["intruder"]),
    )


def _backdrop_tree(backdrop: Backdrop) -> dict[str, Any]:
    """A whitener is stored as the inverse of the covariance's Cholesky factor."""
    roots = np.linalg.cholesky([each.covariance for each in backdrop.gaussians])
    means = np.array([each.mean for each in backdrop.gaussians])
    return {"means": means, "whiteners": np.linalg.inv(roots)}


def _backdrop(tree: dict[str, Any]) -> Backdrop:
    pairs = zip(np.linalg.inv(tree["whiteners"]), tree["means"], strict=True)
    return Backdrop([Gaussian(root @ root.T, mean) for root, mean in pairs])
