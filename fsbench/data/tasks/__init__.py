"""The tasks, one in each file of this folder, and the sets of them that a method can declare.

A method that declares a set such as SUPERVISED serves a new task with no change, because the sets are made here from
what each task says of itself.
"""

import pkgutil
from importlib import import_module

from fsbench.data.tasks.base import Task
from fsbench.errors import InputError, unknown

_modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
_found = sorted((module.TASK for module in _modules if hasattr(module, "TASK")), key=lambda task: task.position)
TASKS: dict[str, Task] = {task.name: task for task in _found}

type Tasks = tuple[Task, ...]

SINGLE: Tasks = (TASKS["single"],)
MULTILABEL: Tasks = (TASKS["multilabel"],)
REGRESSION: Tasks = (TASKS["regression"],)
CLUSTERING: Tasks = (TASKS["clustering"],)
CLASSIFICATION: Tasks = SINGLE + MULTILABEL

ANY_TASK: Tasks = tuple(_found)
"""For a method that never reads the targets."""
SUPERVISED: Tasks = tuple(task for task in ANY_TASK if task.supervised)
"""For a method that reads the targets only as `target_matrix`, `target_distances` or `discretised`, or by a model."""
ONE_TARGET: Tasks = tuple(task for task in SUPERVISED if task not in MULTILABEL)
"""As SUPERVISED, for a method that needs a single class for each row of `discretised`."""
NUMERIC: Tasks = tuple(task for task in SUPERVISED if task not in CLASSIFICATION)
"""The tasks whose `target_matrix` is one column of numbers. A method asks for this where it has a form for numbers."""


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise InputError(unknown("task", name, TASKS), "task")
    return TASKS[name]
