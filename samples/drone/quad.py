"""A point-mass quadcopter with wind, noisy sensors, a flaky radio and a scripted operator.

It knows nothing of Arbitree: simulator.py and host.py both wrap it. Axes are east, north and up, from home.
"""

import math
import random
from collections.abc import Sequence
from typing import Any, Literal

FENCE_RADIUS, FENCE_HEIGHT = 100.0, 40.0
SCENARIOS = [
    "nominal",
    "link_loss",
    "gps_loss",
    "gps_glitch",
    "weak_battery",
    "operator",
    "bad_waypoint",
    "link_and_battery",
]
ROUTE = [(40.0, 10.0, 15.0), (70.0, 40.0, 20.0), (30.0, 75.0, 25.0), (-35.0, 50.0, 15.0)]


def vector(parts: Sequence[float]) -> dict[str, float]:
    return {axis: round(part, 3) for axis, part in zip("xyz", parts, strict=True)}


class Quad:
    def __init__(self, seed: int, dt: float, scenario: str = "any", wind: float = 4.0) -> None:
        self.dice = dice = random.Random(seed)
        self.dt, self.ticks = dt, 0
        self.scenario = SCENARIOS[seed % len(SCENARIOS)] if scenario == "any" else scenario
        self.position, self.velocity = [0.0] * 3, [0.0] * 3
        self.gust, self.drift = [0.0] * 2, [0.0] * 2
        heading = dice.uniform(0, math.tau)
        self.wind = [wind * math.cos(heading), wind * math.sin(heading)]
        self.charge = dice.uniform(42, 55) if "battery" in self.scenario else 100.0
        self.armed = self.has_flown = False
        self.dropout, self.load, self.mode = 0, 0.0, "disarmed"
        self.result: Literal["success", "failure"] | None = None
        self.route = list(ROUTE)
        if self.scenario == "bad_waypoint":
            self.route[1] = (120.0, 40.0, 20.0)
        start = dice.uniform(15, 45)
        self.link_out = (start, start + dice.uniform(8, 60)) if "link" in self.scenario else (0.0, 0.0)
        gps_outages = {"gps_loss": (start, math.inf), "gps_glitch": (start, start + dice.uniform(1.5, 4))}
        self.gps_out = gps_outages.get(self.scenario, (0.0, 0.0))
        self.orders = [(0.5, "arm"), (1.5, "takeoff"), (9.0, "mission")]
        if self.scenario == "operator":
            self.orders += [(start, "hold"), (start + 2, "disarm"), (start + 5, "mission")]
            self.orders.append((start + 20, dice.choice(["return", "land"])))
        self.inspected: set[int] = set()
        self.trail: list[list[float]] = []
        self.farthest, self.touchdown = 0.0, 0.0
        self.sense()

    def sense(self) -> None:
        dice, now = self.dice, self.ticks * self.dt
        if self.dropout == 0 and dice.random() < 0.1 * self.dt:
            self.dropout = round(dice.uniform(0.1, 0.8) / self.dt)
        link = self.dropout == 0 and not self.link_out[0] <= now < self.link_out[1]
        self.dropout = max(0, self.dropout - 1)
        self.has_gps = not self.gps_out[0] <= now < self.gps_out[1]
        self.drift = [part * 0.8 if self.has_gps else part + dice.gauss(0, 0.15) for part in self.drift]
        is_order_due = link and self.orders and self.orders[0][0] <= now
        self.events = [self.orders.pop(0)[1]] if is_order_due else []
        over_ground = [self.position[axis] + self.drift[axis] + dice.gauss(0, 0.15) for axis in (0, 1)]
        self.observation = {
            "pos": vector([*over_ground, self.position[2] + dice.gauss(0, 0.08)]),
            "vel": vector([part + dice.gauss(0, 0.05) for part in self.velocity]),
            "eph": round(abs(dice.gauss(0.9, 0.3) if self.has_gps else dice.gauss(9, 2.5)), 2),
            "battery": round(min(100.0, max(0.0, self.charge - 3.0 * self.load + dice.gauss(0, 0.8))), 2),
            "link": link,
            "landed": self.position[2] <= 0.0,
            "armed": self.armed,
            "waypoints": [vector(waypoint) for waypoint in self.route],
        }

    def step(self, command: dict[str, Any] | None) -> None:
        """Without a command, the autopilot keeps its last velocity."""
        wanted = list(self.velocity)
        if command is not None:
            self.mode, self.armed = command["mode"], command["armed"]
            wanted = [command["v"][axis] for axis in "xyz"]
        self.move(wanted)
        self.judge()
        self.ticks += 1
        self.sense()

    def move(self, wanted: list[float]) -> None:
        dt, position, velocity = self.dt, self.position, self.velocity
        self.gust = [part - part * dt / 3 + self.dice.gauss(0, 0.9 * math.sqrt(dt)) for part in self.gust]
        # Without GPS, the velocity loop rejects less of the wind.
        push = 0.08 if self.has_gps else 0.3
        for axis in (0, 1):
            wanted[axis] += push * (self.wind[axis] + self.gust[axis])
        for axis in range(3):
            thrust = max(-4.0, min(4.0, (wanted[axis] - velocity[axis]) / 0.5))
            velocity[axis] += (thrust if self.armed else -9.81 * (axis == 2)) * dt
            position[axis] += velocity[axis] * dt
        if position[2] <= 0.0:
            self.touchdown = max(self.touchdown, -velocity[2] if self.has_flown else 0.0)
            self.position = [position[0] - velocity[0] * dt, position[1] - velocity[1] * dt, 0.0]
            self.velocity = [0.0] * 3

    def judge(self) -> None:
        height, radius = self.position[2], math.hypot(*self.position[:2])
        is_flying = height > 0.0
        self.has_flown |= height > 1.0
        self.load = is_flying * (
            1.0 + 0.2 * max(self.velocity[2], 0.0) + 0.03 * math.hypot(*self.velocity[:2])
        )
        self.charge -= 0.36 * self.load * self.dt
        self.farthest = max(self.farthest, radius)
        if self.mode == "inspect":
            self.inspected |= {
                index for index, at in enumerate(self.route) if math.dist(at, self.position) < 2.5
            }
        if self.ticks % 10 == 0:
            self.trail.append(self.position[:2])
        is_outside = height > FENCE_HEIGHT or (self.has_gps and radius > FENCE_RADIUS)
        if self.touchdown > 1.5 or (is_flying and self.charge <= 0) or is_outside:
            self.result = "failure"
        elif self.has_flown and not is_flying and not self.armed:
            self.result = "success"

    def metrics(self) -> dict[str, float]:
        return {
            "inspected": len(self.inspected),
            "charge": round(self.charge, 2),
            "farthest": round(self.farthest, 2),
            "touchdown": round(self.touchdown, 2),
            "from_home": round(math.hypot(*self.position[:2]), 2),
            "altitude": round(self.position[2], 2),
        }
