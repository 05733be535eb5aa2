"""A Python class as the world of a graph: `"world": { "command": ["python3", "sim.py"] }`."""

import abc
import dataclasses
import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from arbitree._native import answer_line
from arbitree._queries import asker

__all__ = ["Outcome", "World", "serve"]

Outcome = Literal["success", "failure"] | None


class CommandError(ValueError):
    """The graph's command is one that the world cannot take. It ends the run without a traceback."""


class World(abc.ABC):
    """Write the three abstract methods, and any of the others. `query_NAME` answers the query NAME."""

    interface: Mapping[str, object] | None = None
    """The types of observations and commands, as in a graph's `interface`."""

    watched: bool = False
    """Whether a debugger or a recording takes this run. Only then is it drawn."""

    @abc.abstractmethod
    def reset(self, seed: int, params: dict[str, Any], dt: float) -> None:
        """Starts a run. Take all chance from `seed`."""

    @abc.abstractmethod
    def observe(self, agent: int) -> object:
        """What the agent sees as `ctx.world`."""

    @abc.abstractmethod
    def step(self, commands: list[list[Any]]) -> None:
        """Goes on by one tick. `commands` has a list for each agent, which may be empty."""

    def events(self, agent: int) -> Sequence[Mapping[str, object]]:
        """What has happened to the agent since its last tick, each as `{"name": "hit", "data": 3}`."""
        return []

    def outcome(self) -> Outcome:
        return None

    def metrics(self) -> Mapping[str, object]:
        return {}

    def features(self) -> Mapping[str, float]:
        """Figures of how hard the run is, for a sweep."""
        return {}

    def agents(self) -> int:
        """How many there are at the start."""
        return 1

    def role(self, agent: int) -> str | None:
        return None

    def draw(self) -> object:
        """A list of `arbitree.shapes`, or a dict with `shapes`, `origin`, `size` and `background`."""
        return None

    def position(self, agent: int) -> Sequence[float] | None:
        """Where the agent is in the drawing."""
        return None

    def path_of(self, agent: int, command: Any) -> Sequence[Sequence[float]]:
        """The points that a proposed command would lead through. It must change nothing."""
        return []

    def pointer(self, kind: Literal["press", "drag", "release"], x: float, y: float) -> None:
        """Takes the mouse in the drawing."""

    def add_agent(self, role: str | None = None) -> int:
        """Call it in `step`. Returns the number of an agent that decides from the next tick on."""
        cast = _cast(self)
        free = (it for it, is_present in enumerate(cast.present) if not is_present and it not in cast.removed)
        agent = next(free, len(cast.present))
        cast.present[agent : agent + 1] = [True]
        cast.added.append({"agent": agent, "role": role})
        return agent

    def remove_agent(self, agent: int) -> None:
        """Call it in `step`. The commands of the agent's halting come in the next step, under its number."""
        cast = _cast(self)
        if not (0 <= agent < len(cast.present) and cast.present[agent]):
            raise ValueError(f"there is no agent {agent}")
        cast.present[agent] = False
        cast.removed.append(agent)

    def refuse(self, reason: str, agent: int = 0) -> None:
        """Call it in `step`, for a command that is not carried out."""
        vars(self).setdefault("_refusals", []).append({"agent": agent, "reason": reason})


@dataclasses.dataclass
class _Cast:
    """Whether each number has an agent, and the changes of this step."""

    present: list[bool]
    added: list[dict[str, object]] = dataclasses.field(default_factory=list)
    removed: list[int] = dataclasses.field(default_factory=list)


def _cast(world: World) -> _Cast:
    cast: _Cast = vars(world).get("_cast") or _Cast([True] * world.agents())
    vars(world)["_cast"] = cast
    return cast


def _state(world: World) -> dict[str, object]:
    cast = _cast(world)
    agents = list(enumerate(cast.present))
    observations = [world.observe(agent) if is_present else None for agent, is_present in agents]
    if any(is_present and observations[agent] is None for agent, is_present in agents):
        raise TypeError("`observe` has returned nothing")
    state: dict[str, object] = {"observations": observations}
    events = [world.events(agent) if is_present else [] for agent, is_present in agents]
    parts = {
        "events": events if any(events) else None,
        "outcome": world.outcome(),
        "metrics": world.metrics(),
        "refusals": vars(world).pop("_refusals", None),
        "added": cast.added,
        "removed": cast.removed,
    }
    cast.added, cast.removed = [], []
    state.update((key, part) for key, part in parts.items() if part)
    if world.watched:
        positions = [world.position(agent) if is_present else None for agent, is_present in agents]
        state.update(drawing=world.draw(), positions=positions)
    return state


def _answer(world: World, request: dict[str, Any]) -> dict[str, object]:
    if "step" in request:
        world.step(request["step"]["commands"])
    elif "pointer" in request:
        world.pointer(*(request["pointer"][key] for key in ("kind", "x", "y")))
    elif "query" in request:
        name, agent, arguments = (request["query"][key] for key in ("name", "agent", "arguments"))
        method = getattr(world, f"query_{name}", None)
        if method is None:
            return {"error": f"the world has no method `query_{name}`"}
        return {"answer": asker(name, method)(agent, arguments)}
    elif "path" in request:
        return {"path": world.path_of(request["path"]["agent"], request["path"]["command"])}
    else:
        reset = request["reset"]
        world.watched = reset.get("watched", False)
        world.reset(reset["seed"], reset["params"], reset["dt"])
        vars(world).pop("_cast", None)
        methods = {"path": "path_of", "pointer": "pointer"}
        return _state(world) | {
            "roles": [world.role(agent) for agent in range(world.agents())],
            "features": world.features(),
            "interface": world.interface,
            "takes": [
                key for key, name in methods.items() if getattr(type(world), name) is not getattr(World, name)
            ],
        }
    return _state(world)


def serve(world: World) -> None:
    """Answers Arbitree until it closes the input. From now on, what is printed goes to the log."""
    if not isinstance(world, World):
        raise TypeError(f"`serve` takes an object of a World, as in `serve(Tank())`, and got {world!r}")
    sys.stdout.flush()
    with open(os.dup(1), "wb") as answers:
        # By its number, so that it also holds for libraries in C.
        os.dup2(2, 1)
        for line in sys.stdin.buffer:
            try:
                answer = _answer(world, json.loads(line))
            except CommandError as error:
                answer = {"error": f"{error}; correct the graph's command"}
            answers.write(answer_line(answer))
            answers.flush()
