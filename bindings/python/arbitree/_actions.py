"""A command as an action of a Gymnasium space: exactly that value, or an error that names the part."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy
from gymnasium import Space, spaces

from arbitree.world import CommandError


def action_in(space: Space[Any], command: Any, name: str = "command") -> Any:
    """`name` is what an error calls this part of the command."""
    action = _converted(space, command, name)
    if not space.contains(action):
        raise _misfit(space, command, name, "is outside")
    return action


def _misfit(space: Space[Any], command: Any, name: str, verb: str) -> CommandError:
    return CommandError(f"`{name}` is {command!r:.80}, which {verb} the action space {space}")


def _is_list(command: Any) -> bool:
    return isinstance(command, Sequence) and not isinstance(command, str)


def _converted(space: Space[Any], command: Any, name: str) -> Any:
    if isinstance(space, spaces.Dict):
        if not isinstance(command, Mapping) or set(command) != set(space.spaces):
            raise _misfit(space, command, name, "does not have just the keys of")
        return {key: action_in(part, command[key], f"{name}.{key}") for key, part in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        if not _is_list(command) or len(command) != len(space.spaces):
            raise _misfit(space, command, name, "does not have an item for each part of")
        return _items(space.spaces, command, name)
    if isinstance(space, spaces.Sequence) and _is_list(command):
        items = _items([space.feature_space] * len(command), command, name)
        return numpy.array(items, space.feature_space.dtype) if space.stack else items
    # Gymnasium 0.29 lacks `OneOf`.
    if type(space).__name__ == "OneOf" and _is_list(command) and len(command) == 2:
        parts = vars(space)["spaces"]
        index = action_in(spaces.Discrete(len(parts)), command[0], f"{name}[0]")
        return index, action_in(parts[index], command[1], f"{name}[1]")
    if isinstance(space, spaces.Discrete):
        return int(_numbers(space, command, name))
    if isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        return _numbers(space, command, name)
    return command


def _items(parts: Sequence[Space[Any]], command: Sequence[Any], name: str) -> tuple[Any, ...]:
    return tuple(action_in(part, command[index], f"{name}[{index}]") for index, part in enumerate(parts))


def _numbers(space: Space[Any], command: Any, name: str) -> Any:
    """A flat list may stand for any shape, and a number for a list of one."""
    shape = space.shape or ()
    try:
        given = numpy.asarray(command)
    except ValueError:
        raise _misfit(space, command, name, "does not have the shape of") from None
    if given.dtype.kind not in "biuf":
        raise _misfit(space, command, name, "is no number or list of numbers for")
    if given.shape != shape and (given.ndim > 1 or given.size != numpy.prod(shape)):
        raise _misfit(space, command, name, "does not have the shape of")
    with numpy.errstate(invalid="ignore", over="ignore"):
        action = given.astype(space.dtype)
    if action.dtype.kind != "f" and (action != given).any():
        raise _misfit(space, command, name, "does not fit the whole numbers of")
    if (numpy.isinf(action) & ~numpy.isinf(given)).any():
        raise _misfit(space, command, name, "is too large for the numbers of")
    return action.reshape(shape)
