"""Objects that stand for plain data."""

import dataclasses
import enum
import os
from collections.abc import Mapping, Sequence
from typing import Any


def plainer(value: Any) -> object:
    """The dict, list, string or number for a dataclass, a named tuple, an enum, or an array of NumPy."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "_asdict"):
        return value._asdict()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(f"a `{type(value).__name__}` is no plain data; use a list, a dict or a dataclass")
