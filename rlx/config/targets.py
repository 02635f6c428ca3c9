"""The one place where a `_target_` in a config becomes a class, and then an object."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from rlx.config.validate import arguments
from rlx.envs.checks import old_api
from rlx.errors import RlxError

TARGET = "_target_"


def locate(node: Mapping[str, Any], where: str, *bases: type) -> tuple[Any, dict[str, Any]]:
    """The class that the node names, which must derive from one of `bases`, and the other keys."""
    name = node.get(TARGET)
    if not isinstance(name, str):
        raise RlxError(f"{where}.{TARGET} is missing. It names the class to build.")
    try:
        target = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise RlxError(
            f"{where}.{TARGET}={name} cannot be imported: {error}. "
            "Check its spelling, and name your module's folder with --config-dir."
        ) from error
    if not (isinstance(target, type) and issubclass(target, bases)):
        if any(base.__module__ == "gym.core" for base in getattr(target, "__mro__", ())):
            raise old_api(f"{where}.{TARGET}={name} is no gymnasium.Env")
        kinds = " or ".join(f"{base.__module__}.{base.__name__}" for base in bases)
        raise RlxError(f"{where}.{TARGET}={name} must be a subclass of {kinds}.")
    return target, {key: value for key, value in node.items() if key != TARGET}


def build(node: Mapping[str, Any], where: str, bases: tuple[type, ...], *supplied: Any) -> Any:
    """An instance of the node's class, from `supplied` and then the node's own arguments."""
    target, rest = locate(node, where, *bases)
    return target(*supplied, **arguments(target, rest, where, len(supplied)))
