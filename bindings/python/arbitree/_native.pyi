import os
from collections.abc import Sequence
from typing import Any, Literal, final

class Error(Exception):
    """Arbitree cannot do what was asked."""

@final
class Context:
    """What a leaf can see and do. It is valid until the leaf's method returns."""

    @property
    def world(self) -> Any:
        """The very object that was passed to `tick`."""
    @property
    def params(self) -> dict[str, Any]:
        """The node's parameters, with blackboard references read now."""
    @property
    def node(self) -> str: ...
    @property
    def agent(self) -> int: ...
    @property
    def tick(self) -> int: ...
    @property
    def time(self) -> float: ...
    @property
    def children(self) -> int: ...
    def get(self, key: str) -> Any:
        """A blackboard value, or None."""
    def set(self, key: str, value: object) -> None:
        """Writes the blackboard. It is undone if the option loses, and an error in a question."""
    def emit(self, command: object) -> None:
        """Adds a command to this tick's."""
    def note(self, text: str) -> None:
        """Explains this call's result in the debugger."""
    def random(self) -> float:
        """A number from 0 to below 1, which the same seed gives again."""

@final
class Host:
    """A graph that is ticked from your own loop."""

    def __new__(
        cls,
        path: str | os.PathLike[str],
        natives: dict[str, Any] | None = None,
        *,
        seed: int = 0,
        roles: Sequence[str] | None = None,
        reload: bool = True,
        serve: str | None = None,
        token: str | None = None,
        allow_control: bool = False,
        record: str | os.PathLike[str] | None = None,
        trace: bool = False,
    ) -> Host:
        """`natives` has a class or an object for each name that a node gives as `native`."""
    def tick(self, observation: object) -> list[Any]:
        """Decides for a single agent, and returns its commands."""
    def tick_agents(self, observations: Sequence[object]) -> list[list[Any]]:
        """Decides for every agent, each on its observation."""
    def status(self, agent: int = 0) -> Literal["success", "failure", "running", "skipped"]:
        """What the root returned last."""
    def board(self, agent: int = 0) -> dict[str, Any]: ...
    def trace(self, agent: int = 0) -> dict[str, Any]:
        """The latest tick, as `arbitree run --trace` prints it. It needs `trace=True`, and a tick."""
    def health(self) -> dict[str, Any]:
        """`ok`, `severity` and the `flags` so far, such as a leaf's exception with its traceback."""
    def trouble(self) -> str | None:
        """What is wrong with the files as they are now, or with the recording."""
    def address(self) -> str | None:
        """Where the trace is served."""
    def set(self, key: str, value: object, agent: int = 0) -> None:
        """Writes the blackboard between ticks."""
    def metric(self, name: str, value: object) -> None:
        """Sets a figure for the editor to show and plot."""
    def draw(self, drawing: object) -> None:
        """Sets the picture for the next ticks: a list of `arbitree.shapes`."""
    def reload(self) -> None:
        """Reads the files again. Those with errors stay as they were."""
    def close(self) -> None:
        """Ends the recording, and stops serving."""
    def __enter__(self) -> Host: ...
    def __exit__(self, *exception: object) -> None: ...

def answer_line(answer: object) -> bytes: ...
