"""Model files: a zip of arrays and JSON. Nothing in one is ever unpickled."""

import json
import os
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints
from zipfile import BadZipFile

import numpy as np

from alertd.records.errors import InputError

_FORMAT = 1


def _flatten(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        half = value.astype(np.float16) if value.dtype == np.float32 and np.abs(value).max(initial=0) < 6e4 else value
        arrays[name] = half if np.array_equal(half, value) else value
        return {"array": name, "type": str(value.dtype)}
    if is_dataclass(value):
        return {
            field.name: _flatten(getattr(value, field.name), f"{name}.{field.name}", arrays) for field in fields(value)
        }
    if isinstance(value, dict):
        return {key: _flatten(item, f"{name}.{key}", arrays) for key, item in value.items()}
    return value


def _restore(value: Any, kind: Any, arrays: Mapping[str, Any]) -> Any:
    kind = (
        next(option for option in get_args(kind) if option is not type(None)) if type(None) in get_args(kind) else kind
    )
    if not isinstance(value, dict):
        return value
    if value.keys() == {"array", "type"}:
        return arrays[value["array"]].astype(value["type"])
    if get_origin(kind) is dict:
        return {key: _restore(item, get_args(kind)[1], arrays) for key, item in value.items()}
    return kind(**{name: _restore(value[name], hint, arrays) for name, hint in get_type_hints(kind).items()})


def save(model: object, path: Path) -> None:
    arrays: dict[str, Any] = {}
    outline = json.dumps({"format": _FORMAT, "model": _flatten(model, "model", arrays)})
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with partial.open("wb") as file:
        np.savez_compressed(file, outline=np.frombuffer(outline.encode(), np.uint8), **arrays)
    partial.replace(path)


def load[T](kind: type[T], path: Path) -> T:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            outline = json.loads(arrays["outline"].tobytes())
            if outline["format"] > _FORMAT:
                raise InputError(f"{path}: written by a newer alertd")
            model: T = _restore(outline["model"], kind, arrays)
            return model
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'not a model of this kind'}") from error
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a model of this kind") from error
