"""A Gymnasium environment as a world. Pictures need Pillow."""

import io
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy

from arbitree import shapes
from arbitree._actions import action_in
from arbitree.world import Outcome, World

__all__ = ["GymWorld"]


class GymWorld(World):
    """The graph's `params` go to `gymnasium.make`. Override `observe`, `action`, `outcome` or `draw` to taste."""

    env: gymnasium.Env[Any, Any]
    observation: Any
    info: dict[str, Any]

    def __init__(
        self,
        name: str,
        *,
        idle: object = None,
        terminated: Outcome = "failure",
        truncated: Outcome = "failure",
        pictures: bool = False,
    ) -> None:
        """`idle` is the action for a tick without a command. An episode's `info["is_success"]` gives its outcome.
        Without that, `terminated` is the outcome of one that terminates, and one that lasts for all of its
        `max_episode_steps` has the other. `truncated` is the outcome of one that is cut off in any other way."""
        self._name, self._idle, self._pictures = name, idle, pictures
        self._terminated, self._truncated = terminated, truncated
        self._made_with: dict[str, Any] | None = None

    def reset(self, seed: int, params: dict[str, Any], dt: float) -> None:
        arguments = {"render_mode": "rgb_array", **params} if self._pictures and self.watched else params
        if arguments != self._made_with:
            if self._made_with is not None:
                self.env.close()
            self.env, self._made_with = gymnasium.make(self._name, **arguments), arguments
        self.observation, self.info = self.env.reset(seed=seed)
        self._reward, self._steps = 0.0, 0
        self._outcome: Outcome = None

    def observe(self, agent: int) -> object:
        """A `Dict` space gives its keys, and any other is `ctx.world.state`."""
        return self.observation if isinstance(self.observation, Mapping) else {"state": self.observation}

    def action(self, command: Any) -> Any:
        """The environment's action for the tick's last command."""
        return action_in(self.env.action_space, command)

    def step(self, commands: list[list[Any]]) -> None:
        command = commands[0][-1] if commands[0] else self._idle
        if command is None:
            raise ValueError(
                "the graph gave no command in this tick; pass `idle` to GymWorld, or add a last resort"
            )
        self.observation, reward, terminated, truncated, self.info = self.env.step(self.action(command))
        self._reward += float(reward)
        self._steps += 1
        if terminated or truncated:
            self._outcome = self._ending(terminated)

    def _ending(self, terminated: bool) -> Outcome:
        if "is_success" in self.info:
            return "success" if self.info["is_success"] else "failure"
        if terminated:
            return self._terminated
        limit = self.env.spec.max_episode_steps if self.env.spec else None
        if limit is not None and self._steps >= limit:
            return "success" if self._terminated == "failure" else "failure"
        return self._truncated

    def outcome(self) -> Outcome:
        return self._outcome

    def metrics(self) -> Mapping[str, object]:
        return {"reward": self._reward}

    def draw(self) -> object:
        if not self._pictures:
            return None
        from PIL import Image

        image, png = Image.fromarray(numpy.asarray(self.env.render())), io.BytesIO()
        image.save(png, "PNG")
        return [shapes.picture(0, 0, image.width, image.height, png.getvalue())]
