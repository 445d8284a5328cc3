"""Rewrites fsbench/estimator/index.py, which says where each declared method is."""

from pathlib import Path

from fsbench.estimator import index
from fsbench.estimator.external import ExternalMethod
from fsbench.estimator.model import MODEL_KINDS, models_of
from fsbench.selectors import SELECTORS

HEADING = '"""The module and class of each declared method. `make index` writes this file, so do not edit it."""\n\n'


def current() -> str:
    lines = ["INDEX: dict[str, dict[str, str]] = {"]
    for registry in (SELECTORS, *map(models_of, MODEL_KINDS)):
        ours = [method for method in registry if not isinstance(method, ExternalMethod)]
        entries = sorted(
            f'        "{name}": "{method.factory.__module__}:{method.factory.__name__}",'
            for method in ours
            for name in (method.name, *method.aliases)
        )
        lines += [f'    "{registry.kind}": {{', *entries, "    },"] if entries else []
    return HEADING + "\n".join([*lines, "}\n"])


if __name__ == "__main__":
    Path(index.__file__).write_text(current(), encoding="utf-8")
