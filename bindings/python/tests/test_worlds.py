"""These run the program `arbitree`, which must be on the path."""

import json
import shutil
import subprocess
from pathlib import Path

HIGHWAY = Path(__file__).parents[3] / "samples/highway"


def run(folder, command):
    return subprocess.run(
        ["arbitree", *command.split()], cwd=folder, capture_output=True, text=True, check=False
    )


def project(folder, source, expr):
    nodes = {"act": {"type": "behavior", "expr": expr}, "root": {"type": "priority", "children": ["act"]}}
    graph = {"version": 1, "world": {"command": ["python3", "sim.py"]}, "root": "root", "nodes": nodes}
    (folder / "graph.json").write_text(json.dumps(graph))
    (folder / "sim.py").write_text("from arbitree.world import World, serve\n" + source)


def test_a_class_may_print_and_its_exception_is_quoted(tmp_path):
    source = """
class Tank(World):
    def reset(self, seed, params, dt): self.level = 3
    def observe(self, agent): return {"level": self.level}
    def step(self, commands):
        print("draining")
        self.level -= commands[0][0]
        1 / self.level
serve(Tank())"""
    project(tmp_path, source, "1")
    summary = run(tmp_path, "run graph.json --trust --json").stdout
    assert (
        json.loads(summary)["summary"]["ticks"] == 2
        and "WORLD_ERROR" in summary
        and "ZeroDivisionError" in summary
    )


def test_a_world_reads_its_data_as_a_host_does(tmp_path):
    source = """
import collections
Point = collections.namedtuple("Point", "x y")
class Field(World):
    def reset(self, seed, params, dt): pass
    def observe(self, agent): return {"at": [Point(1, 2.5)], True: float("nan"), "far": float("inf")}
    def step(self, commands): pass
serve(Field())"""
    project(tmp_path, source, 'let w = ctx.world; [w.at[0].y, w["True"].is_nan(), w.far > 1e300]')
    line = run(tmp_path, "run graph.json --trust --ticks 1 --trace").stdout.splitlines()[0]
    assert json.loads(line)["commands"] == [[2.5, True, True]]


def test_a_gymnasium_environment_runs_with_pictures_and_replays(tmp_path):
    source = "from arbitree.gym import GymWorld\nserve(GymWorld('CartPole-v1', pictures=True))"
    project(tmp_path, source, "let s = ctx.world.state; if s[2] + 0.5 * s[3] > 0.0 { 1 } else { 0 }")
    assert json.loads(run(tmp_path, "run graph.json --trust --json").stdout)["summary"]["metrics"] == {
        "reward": 500.0
    }
    run(tmp_path, "run graph.json --trust --ticks 20 --record run.rec")
    assert "20 ticks" in run(tmp_path, "replay run.rec").stdout


def test_the_highway_car_crashes_only_without_its_verifier(tmp_path):
    shutil.copytree(HIGHWAY, tmp_path, dirs_exist_ok=True)
    assert run(tmp_path, "check highway.json --deny-warnings").returncode == 0
    graph = json.loads((tmp_path / "highway.json").read_text())
    del graph["nodes"]["choose_lane"]["verifier"]
    (tmp_path / "bold.json").write_text(json.dumps(graph))

    def crashes(file):
        lines = run(tmp_path, f"sweep {file} --seeds 0..6 --trust --json").stdout.splitlines()
        return [line["summary"]["metrics"]["crashes"] for line in map(json.loads, lines) if "seed" in line]

    assert crashes("highway.json") == [0] * 6
    assert 1 in crashes("bold.json")


def test_a_simulator_answers_queries_and_changes_its_agents_and_its_recording_replays(tmp_path):
    source = """
class Yard(World):
    def reset(self, seed, params, dt): self.ticks = 0
    def observe(self, agent): return {"n": self.ticks}
    def query_plus(self, agent, n): return 100 * agent + n
    def step(self, commands):
        self.ticks += 1
        if self.ticks == 1: self.add_agent()
        if self.ticks == 2: self.remove_agent(0)
        if self.ticks == 3: self.add_agent()
serve(Yard())"""
    project(tmp_path, source, "ctx.world.plus(ctx.world.n) + 10 * ctx.tick")
    graph = json.loads((tmp_path / "graph.json").read_text())
    (tmp_path / "graph.json").write_text(
        json.dumps(graph | {"interface": {"queries": {"plus(n: int)": "int"}}})
    )
    lines = run(tmp_path, "run graph.json --trust --ticks 4 --trace --record r.rec").stdout.splitlines()
    ticks = [(line["agent"], *line["commands"]) for line in map(json.loads, lines[:-1])]
    assert ticks == [(0, 0), (0, 11), (1, 111), (1, 122), (0, 33), (1, 133)]
    assert "all 4 ticks" in run(tmp_path, "replay r.rec").stdout
