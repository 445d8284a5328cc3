"""Slips in a config's `expected`, found before a check spends its time on them or passes because of them."""

from collections.abc import Collection, Iterable

from fsbench.config.plan import Plan
from fsbench.config.schema import Claim, PublishedFigure
from fsbench.errors import InputError, under, unknown

UNBOUNDED = ("coverage",)
"""The metrics that need not be fractions."""


def _known(kind: str, names: Iterable[object], valid: Collection[object], *keys: str) -> None:
    for name in names:
        if name not in valid:
            raise InputError(unknown(kind, name, valid), *keys)


def _check(entry: PublishedFigure | Claim, plan: Plan) -> None:
    parts = {part.dataset.name: part for part in plan.parts if not part.check}
    _known("data set", [entry.dataset], parts, "dataset")
    part, stability = parts[entry.dataset], plan.config.stability
    selectors, classifiers = {c.label: c for c in part.selectors}, [c.label for c in part.models]
    metrics = {named.label: named.metric.name for named in part.metrics}
    quantities = [*metrics, *(stability.measures if stability else ()), "reduction"]
    _known("classifier", filter(None, [entry.classifier]), classifiers, "classifier")
    asked = entry.by if isinstance(entry, Claim) else entry.published
    if entry.classifier is None and len(classifiers) > 1 and not metrics.keys().isdisjoint(asked):
        raise InputError(f"there are several classifiers. Add `classifier`, one of: {', '.join(classifiers)}.")
    if isinstance(entry, Claim):
        _known("quantity", entry.by, quantities, "by")
        _known("selector", entry.these, selectors, "these")
        _known("selector", entry.than, selectors, "than")
        return
    _known("selector", [entry.selector], selectors, "selector")
    sizes = [size for planned in part.selectors if planned.label == entry.selector for size in planned.sizes]
    _known("size", filter(None, [entry.n_features]), sizes, "n_features")
    _known("quantity", entry.published, quantities, "published")
    for key in ("tolerance", "differs"):
        _known("quantity", getattr(entry, key), quantities, key)
    for key in ("published", "tolerance"):
        for quantity, value in getattr(entry, key).items():
            if not isinstance(value, str) and value > 1 and metrics.get(quantity) not in UNBOUNDED:
                raise InputError(f"'{quantity}' is a fraction, so it cannot be {value:g}. Write {value / 100:g}.", key)


def check_expected(plan: Plan) -> None:
    for kind in ("figures", "claims"):
        for position, entry in enumerate(getattr(plan.config.expected, kind)):
            with under("expected", kind, position):
                _check(entry, plan)
