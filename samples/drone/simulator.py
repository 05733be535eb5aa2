"""Serves quad.py to Arbitree, as the world of commander.json."""

from collections.abc import Sequence
from typing import Any

from quad import FENCE_RADIUS, Quad

from arbitree import shapes
from arbitree.world import Outcome, World, serve


def on_map(point: Sequence[float]) -> tuple[float, float]:
    return 130 + point[0], 130 - point[1]


class Site(World):
    def reset(self, seed: int, params: dict[str, Any], dt: float) -> None:
        self.quad = Quad(seed, dt, params["scenario"], params["wind"])

    def observe(self, agent: int) -> object:
        return self.quad.observation

    def events(self, agent: int) -> list[dict[str, object]]:
        return [{"name": name} for name in self.quad.events]

    def step(self, commands: list[list[Any]]) -> None:
        self.quad.step(commands[0][-1] if commands[0] else None)

    def outcome(self) -> Outcome:
        return self.quad.result

    def metrics(self) -> dict[str, float]:
        return self.quad.metrics()

    def draw(self) -> object:
        quad = self.quad
        picture = [shapes.circle(130, 130, FENCE_RADIUS, "#273044"), shapes.circle(130, 130, 3, "#ffffff")]
        for index, waypoint in enumerate(quad.route):
            picture.append(
                shapes.circle(*on_map(waypoint), 3, "#5fd38d" if index in quad.inspected else "#e8b04b")
            )
        if len(quad.trail) > 1:
            picture.append(shapes.line([on_map(point) for point in quad.trail], 0.8, "#8892a8"))
        label = f"{quad.scenario}: {quad.mode}, {quad.position[2]:.0f} m, {quad.charge:.0f} %"
        picture.append(shapes.circle(*on_map(quad.position), 4, "#6fb4ff"))
        return [*picture, shapes.text(130, 12, label, 12, "#ffffff")]


serve(Site())
