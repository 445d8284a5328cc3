"""The config's `n_features`: one size, a list or a range."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator

from fsbench.selectors.base import resolve_size

_RANGE = re.compile(r"\s*(\d{1,9})\s*\.\.\s*(\d{1,9})\s*")


def _entries(sizes: Any) -> list[Any]:
    return list(sizes) if isinstance(sizes, list | tuple | range) else [sizes]


def _is_size(entry: Any) -> bool:
    if isinstance(entry, str):
        return bool(match := _RANGE.fullmatch(entry)) and 1 <= int(match[1]) <= int(match[2])  # type: ignore[index]
    return (type(entry) is int and entry >= 1) or (type(entry) is float and 0 < entry <= 1)


def _well_formed(sizes: Any) -> Any:
    entries = _entries(sizes)
    if sizes != "auto" and not (entries and all(map(_is_size, entries))):
        raise ValueError('Give a count (10), a fraction up to 1.0 (0.5), a list ([5, 10]), a range ("1..50") or auto')
    return entries if isinstance(sizes, tuple | range) else sizes


type Sizes = Annotated[Any, AfterValidator(_well_formed)]


def _counts(entry: Any, width: int) -> Sequence[int]:
    if isinstance(entry, str) and (match := _RANGE.fullmatch(entry)):
        return range(int(match[1]), int(match[2]) + 1)
    return [resolve_size(entry, width) if isinstance(entry, float) else entry]


def resolve_sizes(sizes: Any, width: int) -> list[int]:
    """Distinct counts, ascending, without those beyond the width. It is an error if that leaves none."""
    asked = [_counts(entry, width) for entry in _entries(sizes)]
    resolve_size(min(counts[0] for counts in asked), width)
    return sorted({size for counts in asked for size in counts[:width] if size <= width})


def beyond(sizes: Any, width: int) -> list[int]:
    """The counts that were listed one by one, and are left out."""
    return [entry for entry in _entries(sizes) if isinstance(entry, int) and entry > width]
