"""The figures for Python in docs/performance.md. The program `arbitree` must be on the path."""

import json
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import arbitration_graphs as ag
import py_trees
from arbitration_graphs import verification
from lupa import lua54

import arbitree

TEN = range(10)
Tick = Callable[[], object]


def host(folder: Path, nodes: dict[str, Any], natives: dict[str, Any], world: object = None) -> Tick:
    graph = {"version": 2, "root": "root", "on_finish": "restart", "nodes": nodes}
    (folder / "graph.json").write_text(json.dumps(graph))
    opened = arbitree.Host(folder / "graph.json", natives, reload=False)
    observation = world or {}
    return lambda: opened.tick(observation)


def bt_wide(folder: Path) -> tuple[Tick, Tick]:
    class Condition:
        def __init__(self, holds: bool) -> None:
            self.holds = holds

        def check(self, ctx: arbitree.Context) -> bool:
            return self.holds

    class Peer(py_trees.behaviour.Behaviour):
        def __init__(self, holds: bool) -> None:
            super().__init__("condition")
            self.answer = py_trees.common.Status.SUCCESS if holds else py_trees.common.Status.FAILURE

        def update(self) -> py_trees.common.Status:
            return self.answer

    nodes: dict[str, Any] = {"root": {"type": "reactive_sequence", "children": [f"f{a}" for a in TEN]}}
    for a in TEN:
        nodes[f"f{a}"] = {"type": "reactive_fallback", "children": [f"c{a}{b}" for b in TEN]}
        nodes |= {f"c{a}{b}": {"type": "condition", "native": f"c{b}"} for b in TEN}
    groups = [py_trees.composites.Selector("group", False, [Peer(b == 9) for b in TEN]) for _ in TEN]
    root = py_trees.composites.Sequence("root", False, groups)
    return host(folder, nodes, {f"c{b}": Condition(b == 9) for b in TEN}), root.tick_once


def bt_script(folder: Path) -> tuple[Tick, Tick]:
    nodes: dict[str, Any] = {"root": {"type": "reactive_sequence", "children": [f"f{a}" for a in TEN]}}
    for a in TEN:
        nodes[f"f{a}"] = {"type": "reactive_fallback", "children": [f"c{a}{b}" for b in TEN]}
        for b in TEN:
            expr = f"ctx.world.x * 2.0 + ctx.world.y < {2.5 if b == 9 else 1.5}"
            nodes[f"c{a}{b}"] = {"type": "condition", "expr": expr}
    lua = Path(__file__).parents[3] / "editor/benches/speed/wide.lua"
    return host(folder, nodes, {}, {"x": 0.5, "y": 1.0}), lua54.LuaRuntime().execute(lua.read_text())


def arb_wide(folder: Path) -> tuple[Tick, Tick]:
    class Behavior:
        def __init__(self, number: int) -> None:
            self.number = number

        def applicable(self, ctx: arbitree.Context) -> bool:
            return self.number >= 90

        def command(self, ctx: arbitree.Context) -> int:
            return self.number % 10

    class Verifier:
        def verify(self, ctx: arbitree.Context, command: int) -> bool:
            return command != 0

    class Estimator:
        def cost(self, ctx: arbitree.Context, command: int, active: bool) -> float:
            return command

    class PeerBehavior(ag.Behavior):
        def __init__(self, number: int) -> None:
            super().__init__(str(number))
            self.number = number

        def check_invocation_condition(self, time: object, environment_model: object) -> bool:
            return self.number >= 90

        def check_commitment_condition(self, time: object, environment_model: object) -> bool:
            return False

        def get_command(self, time: object, environment_model: object) -> int:
            return self.number % 10

    class PeerVerifier(verification.Verifier):
        def analyze(self, time: object, environment_model: object, command: int) -> verification.Result:
            return verification.SimpleResult(command != 0)

    class PeerEstimator(ag.CostEstimator):
        def estimate_cost(
            self, time: object, environment_model: object, command: int, is_active: bool
        ) -> float:
            return command

    nodes: dict[str, Any] = {
        "root": {
            "type": "priority",
            "verifier": "v",
            "children": [f"g{a}" for a in TEN],
        },
        "v": {"type": "verifier", "native": "v"},
        "e": {"type": "estimator", "native": "e"},
    }
    natives: dict[str, Any] = {"v": Verifier(), "e": Estimator()} | {f"b{n}": Behavior(n) for n in range(100)}
    nodes |= {f"b{n}": {"type": "behavior", "native": f"b{n}"} for n in range(100)}
    kept: list[Any] = [PeerVerifier(), PeerEstimator(), *map(PeerBehavior, range(100))]
    root = ag.PriorityArbitrator("root", kept[0])
    for a in TEN:
        children = [f"b{10 * a + b}" for b in TEN]
        nodes[f"g{a}"] = {"type": "cost", "verifier": "v", "estimator": "e", "children": children}
        group = ag.CostArbitrator(name=f"g{a}", cost_estimator=kept[1], verifier=kept[0])
        for b in TEN:
            group.add_option(kept[2 + 10 * a + b], ag.CostArbitrator.Option.Flags.INTERRUPTABLE)
        root.add_option(group, ag.PriorityArbitrator.Option.Flags.INTERRUPTABLE)

    def peer() -> object:
        # The peer caches its answers by time, and its nodes do not keep Python's objects alive.
        return kept and root.get_command(time.perf_counter(), None)

    own = host(folder, nodes, natives)
    root.gain_control(time.perf_counter(), None)
    assert own() == [peer()] == [1]
    return own, peer


def simulator(folder: Path) -> tuple[float, float]:
    """The seconds of a tick with a trivial simulator, and of a line to the same and back."""
    (folder / "sim.py").write_text(
        "import json, sys\nfor n, line in enumerate(sys.stdin):\n"
        "    json.loads(line)\n    sys.stdout.write(json.dumps({'observations': [{'n': n}]}) + '\\n')\n"
    )
    nodes = {
        "root": {"type": "priority", "children": ["go"]},
        "go": {"type": "behavior", "expr": "ctx.world.n"},
    }
    world = {"command": [sys.executable, "-u", "sim.py"]}
    (folder / "graph.json").write_text(
        json.dumps({"version": 2, "world": world, "root": "root", "nodes": nodes})
    )
    ticks = 50_000

    def run() -> None:
        subprocess.run(
            f"arbitree run graph.json --trust --ticks {ticks}".split(),
            cwd=folder,
            stdout=subprocess.PIPE,
            check=True,
        )

    def echo() -> None:
        with subprocess.Popen(
            world["command"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as child:
            assert child.stdin and child.stdout
            for _ in range(ticks):
                child.stdin.write(b'{"step":{"commands":[[1]]}}\n')
                child.stdin.flush()
                child.stdout.readline()

    own, bare = race(run, echo, rounds=3, calls=1)
    return own / ticks, bare / ticks


def race(one: Tick, other: Tick, rounds: int = 15, calls: int = 100) -> tuple[float, float]:
    times = [[timeit.timeit(each, number=calls) / calls for each in (one, other)] for _ in range(rounds)]
    return min(pair[0] for pair in times), min(pair[1] for pair in times)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for what, (own, other) in {
            "bt-wide on py_trees": race(*bt_wide(Path(name))),
            "arb-wide on arbitration_graphs": race(*arb_wide(Path(name))),
            "bt-script in Lua": race(*bt_script(Path(name))),
            "a bare echo": simulator(Path(name)),
        }.items():
            print(
                f"{what:32} {other / own:6.2f} times Arbitree's ({other * 1e6:.1f} µs against {own * 1e6:.1f} µs)"
            )


if __name__ == "__main__":
    main()
