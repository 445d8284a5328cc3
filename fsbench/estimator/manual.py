"""What `help()` shows for a method: its docstring, with Parameters, Attributes and References added.

A parameter is described once, by the string under it in the class that declares it. Those strings are only in the
source, so they are read when somebody asks for the docstring, and not when the class is made.
"""

import ast
import inspect
import re
import textwrap
from abc import ABCMeta
from annotationlib import Format, get_annotations
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

_EXAMPLES = re.compile(r"^(?=Examples\n-+$)", re.MULTILINE)


class Documented(ABCMeta):
    """The type of a method's class. It adds the sections to the docstring whenever that is read."""

    def __init__(cls, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        cls._is_complete = True

    @property
    def __doc__(cls: Any) -> str:  # type: ignore[override]
        if "_is_complete" not in vars(cls) or not is_dataclass(cls):  # `dataclass` asks while it makes the class
            return vars(cls)["__doc__"] or cls.__name__
        description, *examples = _EXAMPLES.split(inspect.cleandoc(vars(cls)["__doc__"] or ""))
        sections = {
            "Parameters": _entries(described_parameters(cls)),
            "Attributes": _entries(getattr(cls, "fitted_attributes", {})),
            "References": textwrap.fill(vars(cls).get("citation", ""), 116),
        }
        added = (f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items() if text)
        return "\n\n".join(part.strip() for part in (description, *added, *examples) if part)

    @__doc__.setter
    def __doc__(cls, text: str) -> None:
        vars(type)["__doc__"].__set__(cls, text)


def description_of(kind: Any) -> str:
    """Return a class's docstring as its author wrote it, without the examples and the added sections."""
    written = next((text for base in kind.__mro__ if (text := vars(base).get("__doc__"))), "")
    return _EXAMPLES.split(inspect.cleandoc(written))[0].strip()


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
