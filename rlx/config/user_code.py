"""Identifies the user's own code that a config names, so that two versions are never mixed."""

import ast
import hashlib
import importlib.util
import re
import site
import subprocess
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import rlx
from rlx.common.tree import leaves
from rlx.config.validate import TARGET

LIBRARIES = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    *rlx.__path__,
)


def describe_code(configs: Iterable[dict[str, Any]]) -> dict[str, str | None] | None:
    """A digest of the modules and of the user's others that they import, and their git commit."""
    names = {
        str(value).partition(":")[0]
        for config in configs
        for key, value in leaves(config)
        if key.endswith((TARGET, "env.env_class")) or (key == "env.id" and ":" in str(value))
    }
    files: dict[str, Path] = {}
    for name in names:
        _gather(name, files)
    texts = [importlib.util.decode_source(files[name].read_bytes()) for name in sorted(files)]
    texts += [_methods(name) for name in sorted(names) if name.startswith("__main__.")]
    if not texts:
        return None
    digest = hashlib.sha256(repr(texts).encode()).hexdigest()[:8]
    return {"digest": digest, "commit": _commit(files[min(files)].parent if files else Path())}


def _methods(name: str) -> str:
    """The compiled code of a class in a script or notebook, whose other lines change every run."""
    cls = vars(sys.modules["__main__"]).get(name.removeprefix("__main__."))
    codes = [getattr(item, "__code__", None) for item in getattr(cls, "__dict__", {}).values()]
    parts = [(code.co_code, code.co_names, code.co_consts) for code in codes if code]
    return re.sub(r"<code object.*?line \d+>", "", repr(parts))


def _gather(name: str, files: dict[str, Path]) -> None:
    """Add the module of this dotted name, the packages above it, and all that those import."""
    for module, file in _user_modules(name):
        if module not in files:
            files[module] = file
            package = module if file.name == "__init__.py" else module.rpartition(".")[0]
            with suppress(SyntaxError):  # importing it will say so
                for imported in _imports(file, package):
                    _gather(imported, files)


def _user_modules(name: str) -> Iterator[tuple[str, Path]]:
    """Found on disk, not imported: a library must not be loaded just to learn that it is one."""
    first, *rest = name.split(".")
    if first in ("", "__main__") or not (spec := importlib.util.find_spec(first)):
        return
    packages = [Path(folder) for folder in spec.submodule_search_locations or ()]
    for path in packages or [Path(spec.origin or "").with_suffix("")]:
        if _is_library(path) or not path.is_absolute():
            continue
        for depth in range(len(rest) + 1):
            stem = path.joinpath(*rest[:depth])
            for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
                if file.is_file():
                    yield ".".join([first, *rest[:depth]]), file


def _imports(file: Path, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                with suppress(ImportError):
                    base = importlib.util.resolve_name("." * level + (module or ""), package)
                    yield from (f"{base}.{alias.name}" for alias in names)
            case ast.keyword("entry_point", ast.Constant(str(entry_point))):  # gymnasium.register
                yield entry_point.partition(":")[0]


def _commit(folder: Path) -> str | None:
    try:
        git = subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True)
    except FileNotFoundError:
        return None
    return git.stdout.decode().strip() if git.returncode == 0 else None


def users_frames(error: BaseException) -> traceback.StackSummary:
    """The end of the traceback, from where rlx called the user's code or an installed env."""
    frames = traceback.extract_tb(error.__traceback__)
    files = [Path(frame.filename) for frame in frames]
    ours = [n for n, file in enumerate(files) if file.is_relative_to(rlx.__path__[0])]
    own = [n for n, file in enumerate(files) if file.is_file() and not _is_library(file)]
    start = len(frames)
    if own:
        start = own[0]
    elif ours and files[ours[-1]].parent.name == "envs":
        start = ours[-1] + 1
    return traceback.StackSummary.from_list(frames[start:])


def _is_library(path: Path) -> bool:
    return any(path.is_relative_to(library) for library in LIBRARIES)
