import asyncio
import json
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path

import pytest

import arbitree

DRONE = Path(__file__).parents[3] / "samples" / "drone"


@pytest.fixture
def graph(tmp_path):
    def write(nodes, **more):
        path = tmp_path / "graph.json"
        path.write_text(json.dumps({"version": 2, "root": next(iter(nodes)), "nodes": nodes, **more}))
        return path

    return write


@pytest.fixture
def guarded(graph):
    children = ["go", {"node": "stop", "last_resort": True}]
    return graph(
        {
            "top": {"type": "priority", "verifier": "clear", "children": children},
            "clear": {"type": "verifier", "expr": 'ctx.world.clear || command == "stop"'},
            "go": {"type": "action", "native": "go"},
            "stop": {"type": "behavior", "expr": '"stop"'},
        }
    )


@pytest.fixture
def action(graph):
    return graph({"go": {"type": "action", "native": "go"}})


def test_agents_come_and_go_and_tick_at_their_own_rates(graph):
    path = graph({"time": {"type": "behavior", "expr": "ctx.time"}})
    host = arbitree.Host(path, roles=[])
    assert [host.add_agent("archer", name=name) for name in "abc"] == [0, 1, 2]
    assert host.tick_agents([{}] * 3, dt=9) == [[0.0]] * 3
    assert host.tick_agents({2: {}, 0: {}}, dt={0: 0.5, 2: 2}) == {2: [2.0], 0: [0.5]}
    state = host.save(2)
    assert host.remove_agent(2) == host.reset_agent(0) == []
    assert host.agents() == [0, 1]
    assert host.tick_agents([{}, {}], dt=[1, 4]) == [[0.0], [4.0]]
    assert host.tick({}, dt=0.25, agent=host.add_agent(state=bytearray(state))) == [2.25]
    for cause, call in {
        "`dt`": lambda: host.tick({}, agent=1),
        "has 3 agents": lambda: host.tick({}, dt=1),
        "no agent 5": lambda: host.tick({}, dt=1, agent=5),
        "damaged": lambda: host.add_agent(state=state[:-1]),
        "own role": lambda: host.add_agent("archer", state=state),
    }.items():
        with pytest.raises(arbitree.Error, match=cause):
            call()


def test_this_is_saved_and_an_object_ends_with_its_agent(action):
    class Count:
        calls = 0

        def tick(self, ctx):
            self.calls += 1
            ctx.this = (ctx.this or 0) + 1
            ctx.emit([self.calls, ctx.this])
            return "running"

    host = arbitree.Host(action, {"go": Count})
    assert [host.tick({}), host.tick({})] == [[[1, 1]], [[2, 2]]]
    state = host.save()
    host.reset_agent()
    assert host.tick({}) == [[1, 1]]
    assert host.tick({}, agent=host.add_agent(state=state)) == [[1, 3]]


def test_a_query_gets_its_arguments_and_on_request_its_agent(graph):
    queries = {"add(a: int, b: float)": "float", "first(a: int)": "int", "last(a: int)": "int"}
    expr = "[ctx.world.add(1, 2), ctx.world.first(10), ctx.world.last(ctx.world.n)]"
    path = graph({"ask": {"type": "behavior", "expr": expr}}, interface={"queries": queries})
    functions = {
        "add": lambda a, b: a + b,
        "first": lambda agent, a: agent + a,
        "last": lambda a, agent: agent // a,
    }
    host = arbitree.Host(path, roles=["a", "b"], queries=functions)
    assert host.tick_agents([{"n": 0}, {"n": 1}]) == [[], [[3.0, 11, 1]]]
    assert "ZeroDivisionError" in host.health()["flags"][0]["cause"]
    assert [host.severity(0), host.severity(1)] == ["degraded", "ok"]


def test_a_job_starts_once_it_has_passed_and_is_cancelled_on_close(guarded):
    log = []

    class Go:
        def command(self, ctx):
            return "dock"

        def start(self, ctx, command):
            log.append(f"send {command}")
            return Future()

        def poll(self, ctx, goal):
            return "success" if goal.done() else "running"

        def cancel(self, ctx, goal):
            log.append(f"cancel {goal.cancel()} {ctx.world}")

    with arbitree.Host(guarded, {"go": Go}) as host:
        assert [host.tick({"clear": False}) for _ in range(5)] == [["stop"]] * 5
        assert [host.tick({"clear": True}) for _ in range(3)] == [["dock"]] * 3
        assert log == ["send dock"]
    assert log == ["send dock", "cancel True {'clear': True}"]


def test_a_coroutine_goes_on_in_each_tick_is_cancelled_and_starts_anew_after_a_load(action):
    futures, log = [], []

    async def go(ctx):
        ctx.emit("first")
        await arbitree.next_tick()
        futures.append(Future())
        try:
            ctx.emit(await arbitree.wait(futures[-1]))
        except asyncio.CancelledError:
            log.append(ctx.agent)
            raise
        return False

    host = arbitree.Host(action, {"go": go})
    assert [host.tick({}) for _ in range(3)] == [["first"], [], []]
    loaded = host.add_agent(state=host.save())
    futures[0].set_result("done")
    assert host.tick_agents([{}, {}]) == [["done"], ["first"]] and host.status(0) == "failure"
    host.tick({}, agent=loaded)
    del host
    assert log == [loaded] and futures[1].cancelled()


def test_a_coroutine_awaits_asyncio_and_a_generator_yields(action):
    async def sleeper(ctx):
        await asyncio.sleep(0.01)
        ctx.emit("awake")

    class Counter:
        def tick(self, ctx):
            for number in range(2):
                ctx.emit(number)
                yield

    async def run(leaf):
        commands = []
        with arbitree.Host(action, {"go": leaf}) as host:
            while host.status() == "running":
                commands += host.tick({})
                await asyncio.sleep(0.001)
            return commands, host.status()

    assert asyncio.run(run(sleeper)) == (["awake"], "success")
    assert asyncio.run(run(Counter)) == ([0, 1], "success")


def test_a_leaf_reads_the_events_that_are_sent_and_raised(action):
    class Relay:
        def tick(self, ctx):
            ctx.emit([ctx.event("hit"), ctx.events("hit"), ctx.event("echo")])
            ctx.raise_event("echo")
            return "running"

    with arbitree.Host(action, {"go": Relay}) as host:
        host.send("hit", 3)
        host.send("hit", {"by": 4})
        assert host.tick({}) == [[3, [3, {"by": 4}], None]]
        assert host.tick({}) == [[None, [], True]]


def test_the_drone_flies_the_file_that_its_tests_run(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=DRONE, check=True, capture_output=True, text=True).stdout

    assert " 0 failed" in run("arbitree", "test", "--trust")
    flight = run(sys.executable, "host.py", "--record", tmp_path / "flight.rec")
    assert flight.startswith("success {'inspected': 4,") and flight.endswith("health: ok\n")
    assert "The same commands" in run(
        "arbitree", "replay", tmp_path / "flight.rec", "--against", "commander.json"
    )
