"""What `help()` shows for a method: its docstring, with Parameters, Attributes and References added.

A parameter is described once, by the string under it in the class that declares it. Those strings are only in the
source, so they are read when somebody asks for the docstring, and not when the class is made.
"""

import ast
import inspect
import re
import textwrap
from annotationlib import Format, get_annotations
from dataclasses import MISSING, fields
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

_EXAMPLES = re.compile(r"^(?=Examples\n-+$)", re.MULTILINE)


class Manual:
    """Stands in for the `__doc__` of a method's class."""

    def __init__(self, written: str | None) -> None:
        self.written = inspect.cleandoc(written or "")

    def __get__(self, instance: object, owner: Any) -> str:
        description, *examples = _EXAMPLES.split(self.written)
        sections = {
            "Parameters": _entries(described_parameters(owner)),
            "Attributes": _entries(owner.fitted_attributes),
            "References": textwrap.fill(vars(owner).get("citation", ""), 116),
        }
        added = (f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items() if text)
        return "\n\n".join(part.strip() for part in (description, *added, *examples) if part)


def description_of(documented: Any) -> str:
    """Return the docstring as its author wrote it, without the examples and the added sections."""
    if isinstance(manual := vars(documented).get("__doc__"), Manual):
        return _EXAMPLES.split(manual.written)[0].strip()
    return inspect.getdoc(documented) or ""


def _entries(described: dict[str, str]) -> str:
    return "\n".join(f"{name}\n{textwrap.indent(text, '    ')}".rstrip() for name, text in described.items())


def described_parameters(kind: Any) -> dict[str, str]:
    """Map each parameter's heading to its description. The method's own come before those that it inherits."""
    described, order = dict[str, str](), dict[str, int]()
    for depth, base in reversed(list(enumerate(kind.__mro__))):
        own = get_annotations(base, format=Format.FORWARDREF)
        order |= dict.fromkeys(own, depth)
        described |= _attribute_docstrings(base) if own else {}
    headings = {}
    for field in sorted(fields(kind), key=lambda field: order[field.name]):
        default = "" if field.default is MISSING else f", default={field.default!r}"
        headings[f"{field.name} : {_type_in_words(field.type)}{default}"] = described.get(field.name, "")
    return headings


@cache
def _attribute_docstrings(kind: type) -> dict[str, str]:
    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(kind))).body[0]
    except OSError, TypeError, SyntaxError:  # it was typed at a prompt, for example
        return {}
    return {
        ast.unparse(declared.target): inspect.cleandoc(after.value.value)
        for declared, after in pairwise(definition.body)
        if isinstance(declared, ast.AnnAssign)
        and isinstance(after, ast.Expr)
        and isinstance(after.value, ast.Constant)
        and isinstance(after.value.value, str)
    }


def _type_in_words(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return _type_in_words(annotation.__value__)
    if origin is Annotated:
        return _type_in_words(arguments[0])
    if origin is Literal:
        return f"{{{', '.join(map(repr, arguments))}}}"
    if origin is Union:
        return " or ".join(dict.fromkeys(map(_type_in_words, arguments)))
    return "None" if annotation is type(None) else getattr(origin or annotation, "__name__", str(annotation))
