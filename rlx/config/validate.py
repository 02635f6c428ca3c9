"""Finds the class that a config node names, and checks the node against its annotations."""

import dataclasses
import inspect
import pkgutil
import reprlib
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pydantic

from rlx.envs.checks import old_api
from rlx.errors import RlxError, suggest

TARGET = "_target_"
STRICT = pydantic.ConfigDict(
    extra="forbid", allow_inf_nan=False, arbitrary_types_allowed=True, protected_namespaces=()
)
type Path = tuple[str | int, ...]


def arguments(
    target: Callable[..., Any], node: Mapping[str, Any], where: str, supplied: int = 0
) -> dict[str, Any]:
    """The node as keyword arguments for `target`, whose first `supplied` come from elsewhere.

    Nested dataclasses are filled in, and `1e5` becomes a whole number where one is wanted.
    """
    parameters = list(inspect.signature(target).parameters.values())[supplied:]
    hints = _hints(target)
    fields: dict[str, Any] = {
        # Aliased, since a setting may share its name with something that pydantic reserves.
        f"field_{p.name}": (
            hints.get(p.name, Any),
            pydantic.Field(... if p.default is p.empty else None, alias=p.name),
        )
        for p in parameters
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    config = STRICT | pydantic.ConfigDict(extra="allow") if takes_any else STRICT
    try:
        checked = pydantic.create_model("Node", __config__=config, **fields).model_validate(node)
    except pydantic.ValidationError as error:
        names = [p.name for p in parameters]
        # A misspelt key also leaves the real one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        if first["type"] == "missing":
            missing = ", ".join(_dotted(where, problem["loc"]) for problem in error.errors())
            many = error.error_count() > 1
            remedy = "are missing. Give each a value." if many else "is missing. Give it a value."
            raise RlxError(f"{missing} {remedy}") from None
        raise RlxError(_explain(first, where, names, hints)) from None
    result = {name: getattr(checked, f"field_{name}", value) for name, value in node.items()}
    for path in _booleans_taken_as_numbers(node, result, ()):
        raise RlxError(f"{_dotted(where, path)} must be a number, not true or false.")
    return result


def _hints(target: Any) -> dict[str, Any]:
    annotated = target if dataclasses.is_dataclass(target) else target.__init__
    try:
        return typing.get_type_hints(annotated, include_extras=True)
    except NameError:  # a user's class that imports its types for type checkers only
        return {}


def _explain(problem: Any, where: str, names: list[str], hints: dict[str, Any]) -> str:
    path: Path = problem["loc"]
    key = _dotted(where, path)
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        for part in path[:-1]:
            section: Any = hints.get(str(part))
            hints = _hints(section) if dataclasses.is_dataclass(section) else {}
            names = list(hints)
        return f"{key} is not a setting. {suggest(str(path[-1]), names)}"
    if problem["type"] == "dataclass_type" and len(path) == 1:
        inner = ", ".join(f"{key}.{name}" for name in _hints(hints[str(path[0])]))
        return f"{key} is a section, not a value. It has {inner}."
    wanted = problem["msg"].replace("Input should", "it should")
    wanted += ", in square brackets" * (problem["type"] == "list_type")
    return f"{key}={reprlib.repr(problem['input'])} is not valid: {wanted}."


def _booleans_taken_as_numbers(given: Any, result: Any, path: Path) -> Iterator[Path]:
    if isinstance(given, bool) and not isinstance(result, bool):
        yield path
    elif isinstance(given, Mapping):
        for name, value in given.items():
            child = (
                result.get(name) if isinstance(result, Mapping) else getattr(result, name, value)
            )
            yield from _booleans_taken_as_numbers(value, child, (*path, name))


def _dotted(where: str, path: Path) -> str:
    return ".".join(str(part) for part in (where, *path) if part != "")


def locate(node: Mapping[str, Any], where: str, *bases: type) -> tuple[Any, dict[str, Any]]:
    """The class that the node names, which must derive from one of `bases`, and the other keys."""
    name = node.get(TARGET)
    if not isinstance(name, str):
        raise RlxError(f"{where}.{TARGET} is missing. It names the class to build.")
    try:
        target = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        remedy = "Check its spelling, and name your module's folder with --config-dir."
        if name.startswith("__main__."):
            remedy = "It was defined in a script or notebook: open the run from there."
        raise RlxError(f"{where}.{TARGET}={name} cannot be imported: {error}. {remedy}") from error
    if not (isinstance(target, type) and issubclass(target, bases)):
        if any(base.__module__ == "gym.core" for base in getattr(target, "__mro__", ())):
            raise old_api(f"{where}.{TARGET}={name} is no gymnasium.Env")
        kinds = " or ".join(f"{base.__module__}.{base.__name__}" for base in bases)
        raise RlxError(f"{where}.{TARGET}={name} must be a subclass of {kinds}.")
    return target, {key: value for key, value in node.items() if key != TARGET}


def instantiate(
    node: Mapping[str, Any], where: str, bases: tuple[type, ...], *supplied: Any
) -> Any:
    """An instance of the node's class, from `supplied` and then the node's own arguments."""
    target, rest = locate(node, where, *bases)
    return target(*supplied, **arguments(target, rest, where, len(supplied)))
