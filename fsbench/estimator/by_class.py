"""Parameters that a user keys or orders by class, such as `class_weight` and `priors`.

Foreign code sees classes as numbers, so these parameters are translated from the classes as the user wrote them.
"""

import copy
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from fsbench.data.tasks import MULTILABEL
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.parameters import parameters_of

_KEYED = ("class_weight", "class_weights", "sampling_strategy")
_ORDERED = ("priors", "class_prior", "class_priors")
_ONE_CLASS = ("pos_label", "positive_class", "outlier_label")
_LIKELY_KEYED = re.compile(r"(?!.*(feature|column|sample))(.*_)?(class(es)?|costs?|weights?|priors?)(_.*)?")
_GRIDS = ("param_grid", "param_distributions")
_MAKE_BINARY_PROBLEMS = ("OneVsRestClassifier", "OneVsOneClassifier", "OutputCodeClassifier")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def _number(name: Any) -> float | None:
    with suppress(TypeError, ValueError):
        return float(name)
    return None


def is_one_for_each_class(name: str, values: list[Any]) -> bool | None:
    """Whether a list has an item for each class or label, and is no grid. None if the name does not tell."""
    if name in _ORDERED:
        return all(isinstance(value, Real) for value in values)
    if name == "class_weight" and not all(isinstance(each, dict) and set(each) <= {0, 1, "0", "1"} for each in values):
        return False
    return None


@dataclass(frozen=True)
class Numbering:
    classes: Sequence[Any]
    """As the user wrote them. Where a problem is made of labels, they are 0 and 1."""
    numbers: Mapping[int, int]
    """From the position of each class that has rows to the number that foreign code sees."""
    labels: Sequence[Any] | None = None
    """The labels, if the data has labels."""
    named: bool = True
    """False for the classes that stand for sets of labels."""

    @classmethod
    def of(cls, train: Training, gapless: bool = False) -> Numbering:
        """With `gapless`, the classes that have rows are numbered 0, 1, 2 and so on."""
        classes = train.classes or range(train.n_classes)
        if train.task in MULTILABEL:
            return cls((0, 1), {0: 0, 1: 1}, labels=classes)
        written, present = train.all_classes or classes, np.flatnonzero(train.class_sizes).tolist()
        numbers = {written.index(classes[own]): rank if gapless else own for rank, own in enumerate(present)}
        return cls(written, numbers, named=train.classes is not None or train.n_classes <= 2)

    def _find(self, key: Any) -> int | None:
        """A file's classes are text, whereas YAML reads the key 1 as a number and `true` as a truth value."""
        spellings = [str(name) for name in self.classes]
        if str(key) in spellings:
            return spellings.index(str(key))
        truths = _TRUTH if isinstance(key, bool) else {}
        values = [truths.get(str(name).lower(), _number(name)) for name in self.classes]
        return values.index(value) if (value := _number(key)) is not None and values.count(value) == 1 else None

    def _refusal(self, problem: str) -> InputError:
        listed = ", ".join(f"'{name}'" for name in self.classes[:40]) + (", ..." if len(self.classes) > 40 else "")
        return InputError(f"{problem} Use the classes as they are written: {listed}.")

    def _position(self, name: str, key: Any) -> int:
        if not self.named:
            raise InputError(f"`{name}` cannot name a class here, where each class is a set of labels. Remove it.")
        if (position := self._find(key)) is None:
            raise self._refusal(f"`{name}` names '{key}', which is not a class.")
        return position

    def _by_position(self, name: str, values: Mapping[Any, Any]) -> dict[int, Any]:
        found = {self._position(name, key): value for key, value in values.items()}
        if len(found) < len(values):
            raise self._refusal(f"`{name}` names a class twice.")
        return found

    def _keyed(self, name: str, values: Mapping[Any, Any]) -> Any:
        if self.labels is not None and values and all(isinstance(value, Mapping) for value in values.values()):
            by_label = replace(self, classes=self.labels)._by_position(name, values)
            return [self._keyed(name, by_label.get(label, {0: 1, 1: 1})) for label in range(len(self.labels))]
        found = self._by_position(name, values)
        return {number: found[position] for position, number in self.numbers.items() if position in found}

    def _ordered(self, name: str, values: Any) -> Any:
        """The classes that have no training row are left out, and the others share their probability."""
        found = self._by_position(name, values) if isinstance(values, Mapping) else dict(enumerate(values))
        if len(found) != len(self.classes):
            raise self._refusal(f"`{name}` needs one value for each class, in this order or keyed by class.")
        kept = np.array([found[position] for position in self.numbers], float)
        return kept if len(kept) == len(found) else kept * sum(found.values()) / kept.sum()

    def _is_keyed(self, name: str, values: Mapping[Any, Any]) -> bool:
        """Besides the well-known parameters, a user's own is recognised by keys that are classes."""
        known = [key for key in values if self._find(key) is not None]
        if name in _KEYED or (known and _LIKELY_KEYED.fullmatch(name)):
            return True
        return bool(known) and len(known) == len(values) and all(_number(key) is None for key in known)

    def params(self, params: Mapping[str, Any], nested: bool = True) -> dict[str, Any]:
        """The parameters with class numbers for classes. With `nested`, also those of the estimators among them."""
        return {key: self._value(str(key).rpartition("__")[2], value, nested) for key, value in params.items()}

    def _value(self, name: str, value: Any, nested: bool) -> Any:
        if name in _ORDERED and isinstance(value, Mapping | list | tuple | np.ndarray):
            return self._ordered(name, value)
        if name in _ONE_CLASS and value not in (None, "most_frequent"):
            return self.numbers.get(self._position(name, value), -1)
        if isinstance(value, Mapping) and name in _GRIDS:
            return {
                key: [self.params({key: each})[key] for each in tried] if isinstance(tried, list | tuple) else tried
                for key, tried in value.items()
            }
        if isinstance(value, Mapping) and self._is_keyed(name, value):
            return self._keyed(name, value)
        if type(value) in (list, tuple):
            if name == "class_weight" and self.labels is None and any(isinstance(each, Mapping) for each in value):
                raise InputError(
                    "a list under `class_weight` is for labels. To compare weights, write an entry for each."
                )
            items = [self._value(name, item, nested) for item in value]
            return type(value)(items) if any(new is not old for new, old in zip(items, value, strict=True)) else value
        if nested and isinstance(value, dict):
            return value | changed if (changed := self._changed(value)) else value
        return self.estimator(value) if nested else value

    def _changed(self, params: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in self.params(params).items() if value is not params[key]}

    def estimator[Estimator](self, estimator: Estimator) -> Estimator:
        """An unfitted estimator, or a copy if it or one inside it has parameters to translate."""
        given: Any = estimator
        if isinstance(given, type) or not (hasattr(given, "get_params") and hasattr(given, "set_params")):
            return estimator
        binary = type(given).__name__ in _MAKE_BINARY_PROBLEMS and len(self.classes) > 2
        kind: Any = type(given)
        # A default such as pos_label=1 is nothing that the user wrote.
        defaults = {name: p.default for name, p in parameters_of(kind).items() if name in _ONE_CLASS}
        params = {
            name: value for name, value in given.get_params(deep=False).items() if value is not defaults.get(name)
        }
        changed = (Numbering((0, 1), {0: 0, 1: 1}) if binary else self)._changed(params)
        if params.get("strategy") == "constant" and hasattr(given, "predict") and self.labels is None:
            changed["constant"] = self.numbers.get(self._position("constant", params.get("constant")), -1)
        if changed:
            (given := copy.deepcopy(given)).set_params(**changed)
        return given
