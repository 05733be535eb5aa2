import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, final, overload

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
    def this(self) -> Any:
        """A copy of the node's own state, None at first. Assign plain data to it, which saves then hold."""
    @this.setter
    def this(self, value: Any) -> None: ...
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
    def event(self, name: str) -> Any:
        """The data of this tick's event of that name, True if it has none, or None if there is no such event."""
    def events(self, name: str) -> list[Any]:
        """The same for all events of that name."""
    def raise_event(self, name: str, data: object = None) -> None:
        """Makes an event for the next tick. It is undone as a write is."""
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
        dt: float | None = None,
        queries: dict[str, Callable[..., object]] | None = None,
        reload: bool | None = None,
        serve: str | None = None,
        token: str | None = None,
        allow_control: bool = False,
        record: str | os.PathLike[str] | None = None,
        record_last: float | None = None,
        trace: bool = False,
    ) -> Host:
        """`natives` has a class, an object or a coroutine for each name that a node gives as `native`."""
    def tick(self, observation: object, dt: float | None = None, agent: int | None = None) -> list[Any]:
        """Decides for one agent, `dt` seconds after its last tick, and returns its commands."""
    @overload
    def tick_agents(
        self, observations: Sequence[object], dt: float | Sequence[float] | None = None
    ) -> list[list[Any]]:
        """Decides for every agent, in the order of their numbers."""
    @overload
    def tick_agents(
        self, observations: Mapping[int, object], dt: float | Mapping[int, float] | None = None
    ) -> dict[int, list[Any]]:
        """Decides for the agents with these numbers."""
    def add_agent(
        self, role: str | None = None, *, name: str | None = None, state: bytes | None = None
    ) -> int:
        """Returns the number of a new agent, or of one that goes on from what `save` has given."""
    def remove_agent(self, agent: int) -> list[Any]:
        """Halts what runs in it, and frees its number. Returns the commands that halting gives."""
    def reset_agent(self, agent: int | None = None) -> list[Any]:
        """Halts what runs in it, and starts it anew. Returns the commands that halting gives."""
    def save(self, agent: int | None = None) -> bytes:
        """The agent's whole state, for `add_agent(state=…)`."""
    def agents(self) -> list[int]:
        """The numbers of the agents that it has."""
    def severity(self, agent: int = 0) -> Literal["ok", "degraded"]:
        """Whether this agent has raised a flag that lowers the health."""
    def status(self, agent: int = 0) -> Literal["success", "failure", "running", "skipped"]:
        """What the root returned last."""
    def board(self, agent: int = 0) -> dict[str, Any]: ...
    def trace(self, agent: int = 0) -> dict[str, Any]:
        """The latest tick, as `arbitree run --trace` prints it. It needs `trace=True`, and a tick."""
    def health(self) -> dict[str, Any]:
        """`ok`, `severity` and the `flags` so far, such as a leaf's exception with its traceback."""
    def trouble(self) -> str | None:
        """Why the latest files or edit were refused, or what is wrong with the recording."""
    def address(self) -> str | None:
        """Where the trace is served."""
    def set(self, key: str, value: object, agent: int = 0) -> None:
        """Writes the blackboard between ticks."""
    def send(self, name: str, data: object = None, agent: int | None = None) -> None:
        """Gives an agent an event for its next tick."""
    def metric(self, name: str, value: object) -> None:
        """Sets a figure for the editor to show and plot."""
    def draw(self, drawing: object) -> None:
        """Sets the picture for the next ticks: a list of `arbitree.shapes`."""
    def reload(self) -> None:
        """Reads the files again. If one has an error or a new warning, none is taken, and `trouble` says why."""
    def write_recording(self, path: str | os.PathLike[str]) -> None:
        """Writes the seconds that `record_last` keeps."""
    def close(self) -> None:
        """Halts what runs, ends the recording, and stops serving."""
    def __enter__(self) -> Host: ...
    def __exit__(self, *exception: object) -> None: ...

def answer_line(answer: object) -> bytes: ...
