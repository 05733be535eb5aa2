"""Python's functions as the answers to queries."""

import inspect
from collections.abc import Callable
from typing import Any


def asker(name: str, function: Callable[..., object]) -> Callable[[int, list[Any]], object]:
    """`function` gets the query's arguments, and the agent's number if it has a parameter `agent`."""
    if not callable(function):
        raise TypeError(f"the query `{name}` must be a function, and is {function!r}")
    try:
        first, *others = [*inspect.signature(function).parameters, ""]
    except ValueError:
        # Some functions in C have no signature.
        first, others = "", []
    if first == "agent":
        return lambda agent, arguments: function(agent, *arguments)
    if "agent" in others:
        return lambda agent, arguments: function(*arguments, agent=agent)
    return lambda _, arguments: function(*arguments)
