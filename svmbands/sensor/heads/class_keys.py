"""The keys of model.h5 that hold a head of classes."""

import numpy as np

from svmbands.core.arrays import Tree
from svmbands.core.gaussian import Gaussian
from svmbands.preprocess.chain import Preprocessing
from svmbands.preprocess.spectral import Absorbance, Msc, SensorStep, Snv
from svmbands.sensor.heads.backdrop import Backdrop
from svmbands.sensor.heads.classes import ClassHead
from svmbands.sensor.heads.keys import classifier_in, classifier_keys, scaling_in, training_range_in


def class_keys(head: ClassHead) -> Tree:
    tree = classifier_keys(head.preprocessing, head.classifier)
    steps = [step for step in head.preprocessing.steps if isinstance(step, SensorStep)]
    tree["laboratory"]["steps"] = list(map(_step_tree, steps))
    tree["laboratory"]["backdrop"] = head.backdrop and _backdrop_tree(head.backdrop)
    return tree | {"classes": head.classes}


def class_head_in(tree: Tree) -> ClassHead:
    laboratory = tree["laboratory"]
    return ClassHead(
        classes=tree["classes"],
        preprocessing=Preprocessing([*map(_step, laboratory["steps"]), scaling_in(tree)]),
        classifier=classifier_in(tree),
        training_range=training_range_in(tree),
        backdrop=laboratory["backdrop"] and _backdrop(laboratory["backdrop"]),
    )


def _step_tree(step: SensorStep) -> Tree:
    if isinstance(step, Absorbance):
        return {"step": "absorbance", "floor": step.floor}
    return {"step": "msc", "mean": step.mean} if isinstance(step, Msc) else {"step": "snv"}


def _step(tree: Tree) -> SensorStep:
    if tree["step"] == "absorbance":
        return Absorbance(tree["floor"])
    return Snv() if tree["step"] == "snv" else Msc(tree["mean"])


def _backdrop_tree(backdrop: Backdrop) -> Tree:
    """A whitener is stored as the inverse of the covariance's Cholesky factor."""
    roots = np.linalg.cholesky([each.covariance for each in backdrop.gaussians])
    means = np.array([each.mean for each in backdrop.gaussians])
    return {"means": means, "whiteners": np.linalg.inv(roots)}


def _backdrop(tree: Tree) -> Backdrop:
    pairs = zip(np.linalg.inv(tree["whiteners"]), tree["means"], strict=True)
    return Backdrop([Gaussian(root @ root.T, mean) for root, mean in pairs])
