"""Other people's selectors: a function, or a scikit-learn-style class."""

import inspect
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, get_args

import numpy as np

from fsbench.arrays import Floats, Matrix
from fsbench.data.preparation import blank, filled, imputed, typical_values
from fsbench.data.tasks import ANY_TASK, CLASSIFICATION, SUPERVISED, Task, Tasks
from fsbench.data.training import Training, dense
from fsbench.errors import InputError, suggest
from fsbench.estimator import plugins
from fsbench.estimator.by_class import Numbering
from fsbench.estimator.external import ExternalMethod, check_names, construct, seeded
from fsbench.estimator.external_model import bare_model
from fsbench.estimator.missing import call_with_missing, gets_missing
from fsbench.parameters import parameters_of, signature_of
from fsbench.selectors import conventions, plugin_targets
from fsbench.selectors.answers import HOW_TO_DECLARE, Answer, Form, Reader, plain
from fsbench.selectors.base import SELECTORS, Selection, Selector
from fsbench.selectors.plugin_targets import call_with_data


def _transformed(estimator: Any, typical: Floats, keeps_gaps: bool, X: Matrix) -> Floats:
    made, _ = call_with_missing(estimator.transform, estimator, X if keeps_gaps else None, partial(imputed, X, typical))
    return np.ascontiguousarray(dense(made), float)


def _details(reported: Any) -> dict[str, Any]:
    return {} if reported is None else plain(reported if isinstance(reported, Mapping) else {"details": reported})


class PluginSelector(Selector):
    """Foreign code gets its own copy of the data, with nominal values as their numbers.

    Missing values are imputed, unless it takes them itself. With a size parameter (`k`, `n_features_to_select`...) it
    is fitted again for each size. A selection is never filled up with columns that it rejected.
    """

    foreign: ClassVar[bool] = True

    source: str
    options: dict[str, Any] = field(default_factory=dict)
    form: Form | None = None
    """What it gives, as an entry's `returns` declares."""
    fewest: int | None = None
    """The least size to which a run will cut this selection, if it has several."""

    @property
    def target(self) -> Any:
        trusted = self.source in plugins.entry_points("fsbench.selectors").values()
        return plugins.load_reference(self.source, trusted)

    def _construct(self, options: dict[str, Any], task: Task | None = None, numbering: Numbering | None = None) -> Any:
        """Make the class. A model that its parameters name, such as `svm`, is of the kind that the task uses."""
        return construct(self.target, options, partial(bare_model, task and task.model_kind), numbering)

    @property
    def native(self) -> Selector | None:
        """The method itself, if it is written on fsbench's own base classes."""
        if not (inspect.isclass(self.target) and issubclass(self.target, Selector)):
            return None
        with plugins.running(self):
            return self._construct(self.options)

    @property
    def size_parameter(self) -> str | None:
        """The parameter that must be given the size, unless the user has set it."""
        name = conventions.size_parameter(self.target)
        return None if name in self.options else name

    @property
    def optional_size_parameter(self) -> str | None:
        name = conventions.optional_size_parameter(self.target)
        return None if name in self.options or self.form == "scores" else name

    @property
    def fixed_size(self) -> int | None:
        """The size that the user has set among the method's own parameters."""
        name = conventions.size_parameter(self.target) or ""
        size = self.options.get(name)
        return size if conventions.is_surely_size(name) and type(size) is int and size > 0 else None

    @property
    def tasks(self) -> Tasks:  # type: ignore[override]
        """Unless it declares its own, these are the supervised tasks, and the others too if it needs no targets."""
        if (own := getattr(self.native or self.target, "tasks", None)) is not None:
            return tuple(own)
        if not inspect.isclass(self.target):
            return SUPERVISED if plugin_targets.function_needs_targets(self.target) else ANY_TASK
        with plugins.running(self):
            estimator = self._construct(self._sized(1, 1))
            if plugin_targets.scores_classes(estimator):
                return CLASSIFICATION
            return SUPERVISED if plugin_targets.estimator_needs_targets(estimator) else ANY_TASK

    @property
    def scores_all(self) -> bool:  # type: ignore[override]
        if self.native:
            return self.native.scores_all
        scores = self.form == "scores" or (self.form is None and not inspect.isclass(self.target))
        return scores and self.size_parameter is None and self.fixed_size is None

    @property
    def projects(self) -> bool:
        if self.native:
            return self.native.projects
        makes_features = "n_components" in parameters_of(self.target) and hasattr(self.target, "transform")
        return makes_features and self.form is None and not conventions.chooses_subset(self.target)

    @property
    def sets_own_size(self) -> bool:
        if self.threshold is not None or self.native:
            return self.threshold is not None or self.native.sets_own_size  # type: ignore[union-attr]
        chooses = self.form == "mask" or (self.form is None and conventions.chooses_subset(self.target))
        return (chooses or self.projects or self.fixed_size is not None) and self.size_parameter is None

    @property
    def nested(self) -> bool:
        return self.native.nested if self.native else not (self.size_parameter or self.optional_size_parameter)

    def check(self) -> None:
        super().check()
        with plugins.running(self):
            if self.native:
                if self.form is not None:
                    raise InputError("a subclass of Selector says itself what it returns. Remove `returns`.", "returns")
                self.native.check()
            elif inspect.isclass(self.target):
                self._construct(self._sized(1, 1))
            else:
                if not signature_of(self.target).parameters:
                    raise InputError(f"write {self.target.__name__} to take the features and the targets: (X, y).")
                check_names(
                    self.target, self._sized(1, 1), skip=2 if plugin_targets.target_parameter(self.target) else 1
                )

    def check_classes(self, data: Training) -> None:
        with plugins.running(self):
            if inspect.isclass(self.target) and not self.native:
                self._construct(self._sized(1, 1), data.task, Numbering.of(data))
            else:
                Numbering.of(data).params(self.options, nested=False)

    def _sized(self, size: int, width: int) -> dict[str, Any]:
        """The options with the size. A method that finds its own is told one only if not all columns are allowed."""
        name = self.size_parameter or (self.optional_size_parameter if size < width else None)
        return self.options | ({name: size} if name else {})

    def pick(self, train: Training, size: int) -> Selection:
        with plugins.running(self):
            if self.native:
                own = Numbering.of(train).params(self.options, nested=False)
                native = self._construct(own, train.task).with_params(n_features=size, ties=self.ties)
                with seeded(None, self.random_state):
                    found = native.seeded(self.random_state).select(train.private())
            else:
                found = self._fit(train, size) if inspect.isclass(self.target) else self._call(train, size)
        return replace(found, project=found.project and plugins.bound(self, found.project))

    def _call(self, train: Training, size: int) -> Selection:
        target = self.target
        seed = {"random_state": self.random_state} if "random_state" in parameters_of(target) else {}
        options = seed | Numbering.of(train).params(self._sized(size, train.width), nested=False)
        with seeded(None, self.random_state):
            returned, kept_gaps = call_with_missing(
                lambda X: call_with_data(target, X, train.task.for_libraries(train.y), **options),
                target,
                train.matrix if gets_missing(target, train) else None,
                partial(filled, train),
            )
        answer = Reader(target.__name__, train.width).read(returned, self.form)
        extras = returned[1:] if isinstance(returned, tuple) else ()
        details = _details(next((part for part in extras if isinstance(part, Mapping)), None))
        return replace(self._selection(answer, train, size, kept_gaps), details=details)

    def _fit(self, train: Training, size: int) -> Selection:
        estimator = self._construct(self._sized(size, train.width), train.task, Numbering.of(train))
        with seeded(estimator, self.random_state):
            _, kept_gaps = call_with_missing(
                lambda X: call_with_data(estimator.fit, X, train.task.for_libraries(train.y)),
                estimator,
                train.matrix if gets_missing(estimator, train) else None,
                partial(filled, train),
            )
        if self.projects:
            project = partial(_transformed, estimator, typical_values(train), kept_gaps)
            found = Selection.of_new_features(project, project(train.matrix[:1]).shape[1])
        else:
            answer = conventions.read_estimator(estimator, train.width, self.form)
            found = self._selection(answer, train, size, kept_gaps)
        return replace(found, details=_details(getattr(estimator, "details_", None)))

    def _selection(self, answer: Answer, train: Training, size: int, kept_gaps: bool) -> Selection:
        scores, columns, ordered = answer
        if scores is None:  # where scores are expected, as in an ensemble, a chosen column scores 1
            scores = np.full(train.width, 0.0 if self.scores_all else np.nan)
            scores[columns] += np.linspace(1, 0, len(columns) + 1)[:-1] if ordered else 1  # type: ignore[arg-type]
        elif columns is None and (name := self.size_parameter):
            if np.count_nonzero(given := np.isfinite(scores) & (scores != 0)) <= size:
                columns = np.flatnonzero(given) if size < train.width else None  # it scores only what it chose
            elif name in ("k", "K") and parameters_of(self.target)[name].default is not inspect.Parameter.empty:
                self._warn(f"is given the number of features as `{name}`. If that is wrong, set it under `params`.")
        order = self.rank(scores, train, blank(train) if kept_gaps else None).order
        if columns is not None:
            order = columns if ordered else order[np.isin(order, columns)]
            if not ordered:
                self._check_cut(scores[order], self.fewest or size)
        return Selection(order[: self.fixed_size], scores)

    def _check_cut(self, scores: Floats, size: int) -> None:
        """A subset in no order has no best `size` columns."""
        if len(scores) <= size or len(np.unique(scores)) > 1:
            return
        if not (self.sets_own_size or self.size_parameter):
            raise InputError(
                f"{self.target.__name__} chose {len(scores)} columns in no order, so it has no best {size}. "
                f"Write `returns: mask` {HOW_TO_DECLARE.format('mask')}, and it keeps its own size."
            )
        self._warn("chose more columns than were asked for, in no order, so they are cut as ties are.")

    def _warn(self, message: str) -> None:
        warnings.warn(f"{self.target.__name__} {message}", stacklevel=1)


def declared(selector: Selector, returns: Any) -> Selector:
    """The selector, with an entry's `returns` if that has one."""
    if returns is None:
        return selector
    if not isinstance(selector, PluginSelector):
        raise InputError("`returns` is for a function or class from outside fsbench. Remove it.", "returns")
    if returns not in (forms := get_args(Form.__value__)):
        raise InputError(f"'returns' cannot be '{returns}'. {suggest(returns, forms)}", "returns")
    (selector := selector.with_params(form=returns)).check()
    return selector


@dataclass(frozen=True)
class ExternalSelector(ExternalMethod):
    def takes(self, name: str) -> bool:
        return name in parameters_of(plugins.load_reference(self.reference, self.trusted))

    def build(self, params: dict[str, Any]) -> Any:
        """`returns` may stand among the parameters, unless the method has one of that name itself."""
        if "returns" not in params or self.takes("returns"):
            return super().build(params)
        return declared(super().build({k: v for k, v in params.items() if k != "returns"}), params["returns"])


SELECTORS.adapter = lambda name, reference: ExternalSelector(
    name, PluginSelector, reference, "external", SUPERVISED, reference, {}, trusted=name != reference
)
