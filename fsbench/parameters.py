"""Check what users set, parameters and config keys alike, against annotations, and explain what is wrong."""

import inspect
import re
import reprlib
from annotationlib import Format, get_annotations
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeAliasType, get_args

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from fsbench.errors import InputError, Keys, suggest, unknown

type Count = Annotated[int, Field(ge=1)]
type Share = Annotated[float, Field(gt=0, le=1)]
type Real = Annotated[float, Field(allow_inf_nan=False)]
type Weight = Annotated[Real, Field(ge=0)]

_STRICT = ConfigDict(strict=True, arbitrary_types_allowed=True)


def signature_of(factory: Any) -> inspect.Signature:
    """Return a signature even if its annotations name something that is imported only under TYPE_CHECKING."""
    return inspect.signature(factory, annotation_format=Format.FORWARDREF)


@cache
def settle_annotations(kind: type) -> None:
    """Turn such annotations of a class's methods into forward references, since scikit-learn would evaluate them."""
    for method in (member for base in kind.__mro__ for member in vars(base).values() if inspect.isfunction(member)):
        try:
            get_annotations(method)
        except NameError:
            method.__annotations__ = get_annotations(method, format=Format.FORWARDREF)


@cache
def parameters_of(factory: Any) -> dict[str, inspect.Parameter]:
    """The parameters that a user may set: those with a name of their own, other than the data it is given."""
    found = signature_of(factory).parameters
    return {name: p for name, p in found.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


@cache
def _validator(factory: Callable[..., Any], name: str) -> TypeAdapter[Any]:
    annotation = parameters_of(factory)[name].annotation
    # In a list, since pydantic takes no config for a bare dataclass, such as a selector.
    listed: Any = list.__class_getitem__(Any if annotation is inspect.Parameter.empty else annotation)
    adapter = TypeAdapter(listed, config=_STRICT)
    # An annotation that names something which was never imported cannot be checked.
    return adapter if adapter.pydantic_complete else TypeAdapter(list[Any])


def check_parameters(factory: Callable[..., Any], params: Mapping[str, Any]) -> None:
    for name, value in params.items():
        if name not in parameters_of(factory):
            raise InputError(unknown("parameter", name, parameters_of(factory)), name)
        try:
            _validator(factory, name).validate_python([value.tolist() if hasattr(value, "tolist") else value])
        except ValidationError as error:
            raise InputError(explain(name, value, error.errors()), name) from None


def validated[Model: BaseModel](model: type[Model], keys: Any) -> Model:
    """`keys` as a model, or an InputError that leads to the first fault."""
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and the spelling is the thing to mend.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    first = problems[0]
    path, owner = _follow(model, first["loc"])
    if first["type"] == "extra_forbidden":
        advice = " A method's parameters go under `params`." * ("params" in owner.model_fields)
        raise InputError(unknown("key", first["loc"][-1], owner.model_fields) + advice, *first["loc"])
    if first["type"] == "missing":
        raise InputError(f"the key '{path[-1]}' is missing. Add it.", *path)
    name = next((key for key in reversed(path) if isinstance(key, str)), "the config")
    same = [problem for problem in problems if problem["loc"][: len(path)] == path]
    raise InputError(explain(name, first["input"], same), *path)


def _follow(model: type[BaseModel], location: Keys) -> tuple[Keys, type[BaseModel]]:
    """The keys in pydantic's location, without the names of union arms, and the model that they end in."""
    for depth, key in enumerate(location):
        if isinstance(key, str):
            if key not in model.model_fields:
                return location[:depth], model
            model = _model_in(model.model_fields[key].annotation) or model
    return location, model


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, TypeAliasType):
        return _model_in(annotation.__value__)
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def explain(name: object, value: Any, problems: list[Any]) -> str:
    """One sentence from pydantic's complaints about one value: it makes one for each arm of a union."""
    expected = [problem["ctx"]["expected"] for problem in problems if problem["type"] == "literal_error"]
    if isinstance(value, str) and (words := re.findall(r"'([^']*)'", " ".join(expected))):
        return f"'{name}' cannot be '{value}'. {suggest(value, words)}"
    in_memory = hasattr(value, "shape") or hasattr(value, "fit") or callable(value)
    if in_memory and all(problem["type"] == "model_type" for problem in problems):
        return (
            f"'{name}' takes names, not a {type(value).__name__}. Put it in a file, and give a path or `file.py:name`."
        )
    # An arm that took the type and refused the value says more than one that refused the type.
    telling = [problem for problem in problems if not problem["type"].endswith("_type")] or problems
    reasons = dict.fromkeys(re.sub(r" or instance of \w+|^Value error, ", "", problem["msg"]) for problem in telling)
    said = "; or ".join(reasons).replace("Input", "It").replace("valid dictionary", "mapping, as in {KEY: VALUE}")
    return f"'{name}' cannot be {reprlib.repr(value)}. {said}."
