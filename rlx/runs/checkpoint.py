"""Checkpoint files: tensors and plain values only, so that loading one executes nothing."""

import pickle
import textwrap
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rlx.common.atomic import replacing
from rlx.errors import RlxError
from rlx.runs.folder import RunFolder
from rlx.runs.migrate import FORMAT, migrate

ARRAY = "numpy array"
"""Marks a tensor that was a NumPy array, whose own pickles do not load with `weights_only`."""


def save(folder: RunFolder, path: Path, state: dict[str, Any]) -> None:
    """Streams arrays to disk from where they lie, without a copy."""
    run_id = folder.read_record()["id"]
    content = {"rlx_format": FORMAT, "run": run_id, "file": path.name, "state": _pack(state)}
    with replacing(path) as file:
        try:
            torch.save(content, file)
        except RuntimeError as error:  # torch covers a failed write with an error of its own
            raise error.__context__ or error from None


@contextmanager
def load(folder: RunFolder, path: Path) -> Iterator[dict[str, Any]]:
    """The saved state. Its NumPy arrays map the file, so copy them before the block ends."""
    run_id = folder.read_record()["id"]
    if not path.is_file():
        raise RlxError(
            f"The checkpoint {path} is missing. Restore it from a copy; "
            "if the run never saved one, start it again in a new folder."
        )
    remedy = "Restore this run's own file from a copy."
    try:
        with zipfile.ZipFile(path) as archive:  # torch writes checksums, and never reads them
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
        content = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except zipfile.BadZipFile as error:
        raise RlxError(f"{path} is truncated, damaged or not a checkpoint. {remedy}") from error
    except (pickle.UnpicklingError, RuntimeError) as error:
        raise RlxError(f"{path} is not an rlx checkpoint, and was not loaded. {remedy}") from error
    if not isinstance(content, dict) or "rlx_format" not in content:
        raise RlxError(f"{path} is not an rlx checkpoint. {remedy}")
    if content.get("run") != run_id:
        raise RlxError(f"{path} is a checkpoint of another run. {remedy}")
    if content.get("file") != path.name:
        raise RlxError(
            f"{path} is a copy of {content.get('file')}, which holds other things. {remedy}"
        )
    try:
        yield migrate("checkpoint", _unpack(content["state"]), content["rlx_format"], path)
    except (KeyError, ValueError, TypeError, IndexError, RuntimeError) as error:
        detail = textwrap.shorten(str(error), 160, placeholder=" ...")
        raise RlxError(
            f"{path} does not fit this config ({detail}). The agent and its heads, the network, "
            "the shape of its input, the actions and the replay must stay as they were in training."
        ) from error


def _pack(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {ARRAY: torch.from_numpy(value)}
    return value.item() if isinstance(value, np.generic) else _each(value, _pack)


def _unpack(value: Any) -> Any:
    if isinstance(value, dict) and ARRAY in value:
        return value[ARRAY].numpy()
    # Optimizers keep the tensors that they are given, and must not hold on to the file.
    return value.clone() if isinstance(value, torch.Tensor) else _each(value, _unpack)


def _each(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: convert(child) for key, child in value.items()}
    return type(value)(map(convert, value)) if isinstance(value, list | tuple) else value
