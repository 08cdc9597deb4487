"""Dataclasses in versioned HDF5 or JSON files, without pickle.

The HDF5 root has the attributes `kind` and `format`. Its data set `header` is the object as JSON,
in which an array stands as {"array": the path of its data set}.
"""

import dataclasses
import io
import json
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import h5py
import numpy as np

from svmbands.errors import InputError
from svmbands.io.atomic import write_bytes

T = TypeVar("T")
FORMAT = 1


@contextmanager
def new_hdf5(path: Path) -> Iterator[h5py.File]:
    """Built in memory and then written, because HDF5 does not fail cleanly on a full disk."""
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.attrs["format"] = FORMAT
        yield file
    write_bytes(path, buffer.getbuffer())


def save(path: Path, value: Any) -> None:
    with new_hdf5(path) as file:

        def put(name: str, array: np.ndarray) -> dict[str, str]:
            file[name] = array
            return {"array": name}

        file.attrs["kind"] = _kind(type(value))
        file["header"] = json.dumps(_flatten(value, "arrays", put))


def load(path: Path, cls: type[T]) -> T:
    name = cls.__name__.lower()
    try:
        with path.open("rb") as raw, h5py.File(raw, "r") as file:
            if file.attrs.get("kind") != _kind(cls):
                raise InputError(f"{path} is not a svmbands {name}. Use one that a run wrote.")
            if file.attrs["format"] > FORMAT:
                raise InputError(
                    f"{path} has format {file.attrs['format']}, and this svmbands reads up to "
                    f"{FORMAT}. Upgrade svmbands."
                )
            header = json.loads(file["header"][()])
            value: T = _build(cls, header, lambda link: file[link["array"]][()])
            return value
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path of the {name}.") from None
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, or is not a svmbands {name} ({error}). "
            "Delete it and run again, or use another file."
        ) from None


def plain(value: Any) -> Any:
    """The value as dicts, lists, strings and numbers."""
    return _flatten(value, "", lambda _, array: array.tolist())


def from_plain(cls: type[T], tree: Any) -> T:
    value: T = _build(cls, tree, np.array)
    return value


def _kind(cls: type) -> str:
    return f"svmbands {cls.__name__}"


def _flatten(value: Any, name: str, put: Callable[[str, np.ndarray], Any]) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: _flatten(item, f"{name}/{key}", put) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_flatten(item, f"{name}/{index}", put) for index, item in enumerate(value)]
    if isinstance(value, np.ndarray):
        return put(name, value)
    return value.item() if isinstance(value, np.generic) else value


def _build(hint: Any, tree: Any, get: Callable[[Any], np.ndarray]) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if tree is None:
        return None
    if origin in (Union, types.UnionType):
        return _build(arguments[0], tree, get) if arguments[1:] == (type(None),) else tree
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        hints = get_type_hints(hint)
        return hint(**{key: _build(hints[key], item, get) for key, item in tree.items()})
    if origin is np.ndarray or getattr(origin, "__name__", "") == "NDArray":
        return get(tree)
    if origin is list:
        return [_build(arguments[0], item, get) for item in tree]
    if origin is tuple:
        return tuple(_build(*pair, get) for pair in zip(arguments, tree, strict=True))
    if origin is dict:
        return {key: _build(arguments[1], item, get) for key, item in tree.items()}
    return tree
