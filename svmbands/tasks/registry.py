"""The samplings and the targets, by name.

An input only names them, so that checking a config needs no solver.
"""

from collections.abc import Callable
from typing import Any

from svmbands.analysis.dataset import Sampling, Target
from svmbands.sources.base import TaskChoice
from svmbands.tasks.classes import Classes
from svmbands.tasks.gases.plain import PlainGases, PlainReleases
from svmbands.tasks.gases.sampling import GasSampling
from svmbands.tasks.gases.target import GasTarget
from svmbands.tasks.quantity.target import QuantityTarget
from svmbands.tasks.specimens.sampling import Specimens
from svmbands.tasks.spectrum.assess import WholeSpectrum
from svmbands.tasks.surfaces import Rows, Scenes

_SAMPLINGS: dict[str, Callable[..., Sampling[Any]]] = {
    "scenes": Scenes,
    "rows": Rows,
    "specimens": Specimens,
    "releases": GasSampling,
    "plain": PlainReleases,
}
_TARGETS: dict[str, Callable[[], Target]] = {
    "classes": Classes,
    "gases": GasTarget,
    "plain": PlainGases,
    "quantity": QuantityTarget,
    "spectrum": WholeSpectrum,
}


def task_for(choice: TaskChoice) -> tuple[Sampling[Any], Target]:
    """Return how the study's samples are split, and what is predicted of them."""
    return _SAMPLINGS[choice.sampling](**choice.settings), _TARGETS[choice.target]()
