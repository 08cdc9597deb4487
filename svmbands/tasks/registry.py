"""The tasks by name. An input only names its task, so that checking a config imports no solver."""

from collections.abc import Callable
from typing import Any

from svmbands.analysis.task import Task
from svmbands.sources.base import TaskChoice
from svmbands.tasks.classes import Classes, Samples
from svmbands.tasks.gases.task import Gases
from svmbands.tasks.specimens.task import Specimens

_TASKS: dict[str, Callable[..., Task[Any]]] = {
    "classes": Classes,
    "samples": Samples,
    "specimens": Specimens,
    "gases": Gases,
}


def task_for(choice: TaskChoice) -> Task[Any]:
    return _TASKS[choice.name](**choice.settings)
