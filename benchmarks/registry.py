"""Every method on a base input, and at ten times the rows, columns and labels: `python -m benchmarks.registry`.

Names after the command limit it to those methods. The table ends with a summary for the docs.
"""

import sys
import time
import warnings
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks import shapes
from fsbench.classifiers import CLASSIFIERS
from fsbench.estimator.declaration import Declaration
from fsbench.selectors import SELECTORS, Selector

BASE = (150, 30, 4)
GROWN = {"rows": (1500, 30, 4), "columns": (150, 300, 4), "labels": (150, 30, 40)}
STEEP = 15
"""Linear growth is 10 times, and noise or a logarithm can add half as much again."""


class Timing(NamedTuple):
    name: str
    base: float
    growth: dict[str, float]


def seconds(method: Any, shape: tuple[int, int, int], multilabel: bool) -> float:
    """The better of two tries, since the first may compile. One try serves for a grown input that takes long."""
    X, y = (shapes.multi if multilabel else shapes.single)(shape)
    taken: list[float] = []
    while len(taken) < 2 and (shape == BASE or sum(taken) < 1):
        start = time.process_time()
        method.fit(X, y)
        if not isinstance(method, Selector):
            method.predict(X)
        taken.append(time.process_time() - start)
    return min(taken)


def measure(declaration: Declaration) -> Timing:
    method, multilabel = declaration.build({}), "single" not in declaration.tasks
    if isinstance(method, Selector) and not method.sets_own_size:
        method.set_params(n_features=10)
    base = seconds(method, BASE, multilabel)
    growth = {kind: seconds(method, GROWN[kind], multilabel) / base for kind in ("rows", "columns")}
    if "multilabel" in declaration.tasks:
        few = base if multilabel else seconds(method, BASE, True)
        growth["labels"] = seconds(method, GROWN["labels"], True) / few
    return Timing(f"{'' if isinstance(method, Selector) else 'classifier '}`{declaration.name}`", base, growth)


def summary(timings: list[Timing]) -> str:
    quick = sum(timing.base < 0.01 for timing in timings)
    slowest = sorted(timings, key=lambda timing: -timing.base)[:8]
    lines = [
        f"On {BASE[0]} rows, {BASE[1]} columns and {BASE[2]} classes or labels, {quick} of {len(timings)} methods take "
        "under 10 ms on one core. Selectors choose 10 features unless they set their own size, and classifiers also "
        "predict the rows. Fixed costs hide some growth at this size; each method's docstring states its cost.\n",
        f"- Slowest: {', '.join(f'{timing.name} {timing.base:.2g} s' for timing in slowest)}.",
    ]
    for kind in GROWN:
        ratios = sorted(((timing.growth.get(kind, 0), timing.name) for timing in timings), reverse=True)
        steep = ", ".join(f"{name} {ratio:.0f}×" for ratio, name in ratios if ratio > STEEP)
        lines.append(f"- Over {STEEP} times as long at ten times the {kind}: {steep or 'none'}.")
    return "\n".join(lines)


def main() -> None:
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    print("| Method | 150 × 30, 4 classes or labels | 10× rows | 10× columns | 10× labels |\n" + "| --- " * 5 + "|")
    timings = []
    for declaration in (*SELECTORS, *CLASSIFIERS):
        if declaration.name in sys.argv[1:] or not sys.argv[1:]:
            timings.append(timing := measure(declaration))
            ratios = " | ".join(f"{timing.growth[kind]:.1f}×" if kind in timing.growth else "" for kind in GROWN)
            print(f"| {timing.name} | {1000 * timing.base:,.1f} ms | {ratios} |", flush=True)
    print(f"\n{summary(timings)}")


if __name__ == "__main__":
    main()
