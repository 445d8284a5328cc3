"""Work that methods share, computed once and charged to every method that uses it."""

from collections.abc import Callable, Hashable
from time import perf_counter
from typing import Any


class Memo:
    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Any, dict[Hashable, float]]] = {}
        self._used: dict[Hashable, float] = {}
        self._spent = 0.0

    def get[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._entries:
            value, own, used = self._measure(compute)
            self._spent += own
            self._entries[key] = value, {**used, key: own}
        value, costs = self._entries[key]
        self._used.update(costs)
        return value

    def timed[Value](self, compute: Callable[[], Value]) -> tuple[Value, float]:
        """The result, and the seconds it would have taken had nothing been computed before."""
        value, own, used = self._measure(compute)
        return value, own + sum(used.values())

    def _measure[Value](self, compute: Callable[[], Value]) -> tuple[Value, float, dict[Hashable, float]]:
        """The result, the seconds spent outside shared work, and the cost of each shared piece used."""
        outer, self._used = self._used, {}
        start, spent = perf_counter(), self._spent
        try:
            value = compute()
            return value, perf_counter() - start - (self._spent - spent), self._used
        finally:
            self._used = outer

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy starts empty: everything here can be computed again."""
        return Memo, ()
