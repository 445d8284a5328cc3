"""How a method declares itself, once, beside its code."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from fsbench.data.tasks import Tasks
from fsbench.errors import InputError, under, unknown
from fsbench.estimator.bibliography import BIBLIOGRAPHY
from fsbench.estimator.discovery import import_all, import_indexed
from fsbench.estimator.manual import description_of
from fsbench.estimator.plugins import entry_points
from fsbench.parameters import check_parameters, parameters_of
from fsbench.registry import Registry, first_paragraph

type Fidelity = Literal["verified", "published", "adapted", "external"]
"""Compared by a test with another implementation or a published figure; built from the published definition;
our reading of a survey's description; or a user's own."""

_COMMON = ("n_features", "threshold", "ties", "random_state", "task")


@dataclass(frozen=True)
class Declaration:
    name: str
    factory: Callable[..., Any]
    citation: str
    fidelity: Fidelity
    tasks: Tasks
    aliases: tuple[str, ...] = field(default=(), kw_only=True)
    """Other names under which the same algorithm was published. A config may use them."""

    @property
    def summary(self) -> str:
        return first_paragraph(self.description)

    @property
    def description(self) -> str:
        return description_of(self.factory)

    @property
    def parameters(self) -> dict[str, Any]:
        """The method's own parameters and their defaults."""
        return {name: p.default for name, p in parameters_of(self.factory).items() if name not in _COMMON}

    def build(self, params: dict[str, Any]) -> Any:
        with under("params"):
            check_parameters(self.factory, params)
            method = self.factory(**params)
            method.check()
        return method


class Methods(Registry[Declaration]):
    adapter: Callable[[str, str], Declaration]
    """Declares a foreign method, from its name and its reference."""

    def installed(self) -> dict[str, str]:
        """The methods that other packages offer through entry points."""
        import_all(self.kind)
        return {name: value for name, value in entry_points(f"fsbench.{self.kind}s").items() if name not in self.items}

    def __getitem__(self, name: str) -> Declaration:
        if ":" in name:
            return self.adapter(name, name)
        if name.endswith(".py"):
            raise InputError(f"say what to use from that file, as in {name}:my_scores.", "name")
        if name not in self.items:
            import_indexed(self.kind, name)
        if name not in self.items and name in self.installed():  # which also imports whatever the index lacks
            return self.adapter(name, self.installed()[name])
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[Declaration]:
        import_all(self.kind)
        return super().__iter__()

    def declare[Class: type](
        self, name: str, *, cite: str, fidelity: Fidelity, aliases: tuple[str, ...] = ()
    ) -> Callable[[Class], Class]:
        if cite not in BIBLIOGRAPHY:
            raise LookupError(f"{name} cites '{cite}'. Add a line `{cite}: ...` to fsbench/estimator/bibliography.txt.")

        def register(method: Class) -> Class:
            method.citation = BIBLIOGRAPHY[cite]  # type: ignore[attr-defined]
            tasks = method.tasks  # type: ignore[attr-defined]
            self.add(Declaration(name, method, BIBLIOGRAPHY[cite], fidelity, tasks, aliases=aliases), aliases)
            return method

        return register


def name_and_params(given: str | dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A method that is another's parameter, written as its name or as `{name: ..., params: {...}}`."""
    if isinstance(given, str):
        return given, {}
    for key in given.keys() - {"name", "params"}:
        raise InputError(unknown("key", key, ["name", "params"]), key)
    if not isinstance(given.get("name"), str) or not isinstance(given.get("params", {}), dict):
        raise InputError("write a method as its name, or as {name: NAME, params: {KEY: VALUE}}.")
    return given["name"], given.get("params", {})
