"""Fast, leak-free feature-selection benchmarks."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Imported on first use, so that `fsbench --help` does not wait for NumPy.
_HOMES = {
    "InputError": "fsbench.errors",
    "load_dataset": "fsbench.loading.load",
    "load_results": "fsbench.report.stored",
    "make_classifier": "fsbench.classifiers",
    "make_regressor": "fsbench.regressors",
    "make_selector": "fsbench.composites",
    "run": "fsbench.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fsbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
