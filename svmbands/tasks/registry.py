"""The tasks by name. An input only names its task, so that checking a config imports no solver."""

from collections.abc import Callable
from typing import Any, NamedTuple

from svmbands.analysis.comparison import Comparison
from svmbands.analysis.filter_sets import assess_filters
from svmbands.analysis.repeats import score_repeat
from svmbands.analysis.results import KeptBands, SharedChoice
from svmbands.analysis.shared import assess_shared
from svmbands.analysis.task import Task
from svmbands.core.filters import Filters
from svmbands.sensor.model import SensorModel
from svmbands.sources.base import TaskChoice
from svmbands.study.filter_plan import FilterPlan
from svmbands.tasks.classes import Classes, Samples
from svmbands.tasks.gases.task import Gases
from svmbands.tasks.quantity.assessment import calibrate_filters, calibrate_repeat, calibrate_shared
from svmbands.tasks.quantity.task import (
    Measuring,
    QuantityOfSamples,
    QuantityOfScenes,
    QuantityOfSpecimens,
)
from svmbands.tasks.specimens.task import Specimens

_TASKS: dict[str, Callable[..., Task[Any]]] = {
    "classes": Classes,
    "samples": Samples,
    "specimens": Specimens,
    "gases": Gases,
    "quantity of classes": QuantityOfScenes,
    "quantity of samples": QuantityOfSamples,
    "quantity of specimens": QuantityOfSpecimens,
}


def task_for(choice: TaskChoice) -> Task[Any]:
    return _TASKS[choice.name](**choice.settings)


class Assessment(NamedTuple):
    """How a task's chosen bands, sets of filters and further splits are scored."""

    shared: Callable[[Comparison, SharedChoice, dict[int, float]], tuple[Any, SensorModel]]
    filters: Callable[[Comparison, KeptBands, FilterPlan], Any]
    repeat: Callable[[Comparison, Filters], Any]


def assessment_for(task: Task[Any]) -> Assessment:
    if isinstance(task, Measuring):
        return Assessment(calibrate_shared, calibrate_filters, calibrate_repeat)
    return Assessment(assess_shared, assess_filters, score_repeat)
