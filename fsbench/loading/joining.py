"""Targets that are kept in a second file, joined to the features by sample id."""

from dataclasses import replace

import numpy as np

from fsbench.data.training import dense
from fsbench.errors import InputError
from fsbench.loading.readers import read_sheet
from fsbench.loading.sheet import Sheet, folded
from fsbench.loading.source import Source
from fsbench.loading.targets import categories


def _ids(sheet: Sheet, name: str | None) -> tuple[str, list[str]]:
    column = name if name is not None and sheet.find(name) is not None else sheet.names[0]
    codes, values = categories(sheet, column)
    if codes.min() < 0:
        raise InputError(f"{sheet.place(int(codes.argmin()))}: the row has no '{column}'. Fill it in.")
    return sheet.names[sheet.position(column)], [values[code] for code in codes]


def with_targets(sheet: Sheet, source: Source) -> tuple[Sheet, list[str]]:
    """The sheet with the target and group columns of `source.labels`, and the targets' names."""
    assert source.labels is not None
    keys = Source(**source.model_dump(include={"labels", "target", "groups", "id", "nominal", "missing"}))
    other = read_sheet(source.labels, keys)
    if source.id is not None and other.find(source.id) is None:
        sheet.position(source.id)
    (own_column, own), (their_column, theirs) = _ids(sheet, source.id), _ids(other, source.id)
    groups = [source.groups] if source.groups and other.find(source.groups) is not None else []
    target = source.target or [name for name in other.names if folded(name) not in map(folded, groups)][-1:]
    other = read_sheet(source.labels, keys.model_copy(update={"target": target}))  # now with its classes as written
    row_of: dict[str, int] = {}
    for row, sample in enumerate(theirs):
        if row_of.setdefault(sample, row) != row:
            raise InputError(f"{other.place(row)}: the id '{sample}' comes twice. Keep one row for each sample.")
    rows = np.array([row_of.get(sample, -1) for sample in own])
    if rows.max() < 0:
        across = sum(sheet.find(sample) is not None for sample in theirs) > 1
        advice = "The samples are its columns: add `transpose: true`." if across else "Name the id column with `id`."
        raise InputError(f"no id in '{own_column}' of {sheet.path} is in '{their_column}' of {other.path}. {advice}")
    if clash := next((name for name in target + groups if sheet.find(name) is not None), None):
        raise InputError(f"both {sheet.path} and {other.path} have the column '{clash}'. Rename one.")
    wanted, unused = other.only(target + groups), len(row_of.keys() - set(own))
    joined = replace(
        sheet,
        names=sheet.names + wanted.names,
        levels=sheet.levels + wanted.levels,
        matrix=np.hstack([dense(sheet.matrix), np.where(rows[:, None] < 0, np.nan, wanted.matrix[rows])]),
        text=sheet.text | {own_column},
        inferred=sheet.inferred - {own_column},
        declared_values=sheet.declared_values
        | {name: other.declared_values.get(other.names[other.position(name)], 0) for name in wanted.names},
        notes=[*sheet.notes, *other.notes, *[f"{unused} id(s) of {other.path.name} have no features."] * (unused > 0)],
        faults=sheet.faults
        | {
            name: other.faults[spelt]
            for name in wanted.names
            if (spelt := other.names[other.position(name)]) in other.faults
        },
        declared=other.declared,
    )
    return joined, target
