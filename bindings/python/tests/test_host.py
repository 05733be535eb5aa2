import contextlib
import dataclasses
import enum
import gzip
import json
import math
import signal
import socket
import subprocess
import sys
import time

import numpy
import pytest

import arbitree


class Mode(enum.Enum):
    FAST = "fast"


@dataclasses.dataclass
class Seen:
    battery: float
    mode: Mode = Mode.FAST


class Charge:
    calls = 0

    def applicable(self, ctx):
        return ctx.world.battery < ctx.params["low"]

    def command(self, ctx):
        self.calls += 1
        return {"calls": self.calls, "share": 1 / ctx.world.battery}


@pytest.fixture
def graph(tmp_path):
    nodes = {
        "robot": {"type": "priority", "children": ["charge", "patrol"]},
        "charge": {"type": "behavior", "native": "charge", "params": {"low": 20}},
        "patrol": {"type": "behavior", "expr": "ctx.world.mode"},
    }
    path = tmp_path / "robot.json"
    path.write_text(json.dumps({"version": 1, "root": "robot", "nodes": nodes}))
    return path


def test_each_agent_has_its_own_object_of_a_class(graph):
    host = arbitree.Host(graph, {"charge": Charge}, roles=["a", "b"])
    assert host.tick_agents([Seen(10), Seen(50)]) == [[{"calls": 1, "share": 0.1}], ["fast"]]
    assert [commands[0]["calls"] for commands in host.tick_agents([Seen(10), Seen(10)])] == [2, 1]


def test_an_exception_costs_its_option_the_tick_and_keeps_its_traceback(graph):
    host = arbitree.Host(graph, {"charge": Charge}, trace=True)
    assert host.tick(Seen(0)) == ["fast"]
    assert host.trace()["nodes"]["patrol"]["active"]
    assert any(
        "ZeroDivisionError" in flag["cause"] and "in command" in flag["cause"]
        for flag in host.health()["flags"]
    )


def test_an_interruption_leaves_the_tick_and_a_kept_context_is_refused(graph):
    class Stop:
        def command(self, ctx):
            self.ctx = ctx
            raise KeyboardInterrupt

    stop = Stop()
    with pytest.raises(KeyboardInterrupt):
        arbitree.Host(graph, {"charge": stop}).tick(Seen(0))
    with pytest.raises(arbitree.Error, match="only valid until"):
        stop.ctx.get("goal")


def test_observations_may_hold_numpy_and_infinity_and_anything_else_is_named(graph):
    class Never(Charge):
        def applicable(self, ctx):
            return False

    host = arbitree.Host(graph, {"charge": Never})
    assert host.tick({"mode": numpy.array([1, 2], numpy.float32), "range": math.inf}) == [[1.0, 2.0]]
    with pytest.raises(TypeError, match=r"observation\.cars\[1\]: a `object` is no plain data"):
        host.tick({"cars": [1, object()]})
    circle = []
    circle.append(circle)
    with pytest.raises(TypeError, match="holds itself"):
        host.tick(circle)


def test_a_reload_takes_an_edit_and_keeps_the_graph_over_an_error(graph, tmp_path):
    with arbitree.Host(graph, {"charge": Charge}, record=tmp_path / "run.rec", serve="127.0.0.1:0") as host:
        graph.write_text(graph.read_text().replace("ctx.world.mode", "7"))
        host.reload()
        graph.write_text("{")
        host.reload()
        assert host.tick(Seen(50)) == [7] and "robot.json" in host.trouble()
    assert (tmp_path / "run.rec").stat().st_size > 0
    with pytest.raises(arbitree.Error, match="closed"):
        host.tick(Seen(50))


def test_wrong_natives_and_options_are_named(graph):
    with pytest.raises(TypeError, match="`charge` needs exactly one of"):
        arbitree.Host(graph, {"charge": object})
    with pytest.raises(arbitree.Error, match="charge"):
        arbitree.Host(graph)
    with pytest.raises(arbitree.Error, match="`sead`"):
        arbitree.Host(graph, {"charge": Charge}, sead=1)


def test_a_misspelt_method_is_warned_of(graph):
    class Typo(Charge):
        def commited(self, ctx):
            return True

    with pytest.warns(UserWarning, match="`commited`, and no `committed`"):
        arbitree.Host(graph, {"charge": Typo})


def test_a_tree_with_an_action_a_condition_and_a_verifier(tmp_path):
    class Ready:
        def check(self, ctx):
            return ctx.get("ready")

    class Drive:
        def tick(self, ctx):
            ctx.emit(Seen(ctx.world["speed"]))
            ctx.set("driven", ctx.tick)
            return "running"

    class Slow:
        def verify(self, ctx, command):
            return command["battery"] < 5 or "too fast"

    nodes = {
        "root": {
            "type": "priority",
            "verifier": "slow",
            "children": ["job", {"node": "stop", "last_resort": True}],
        },
        "job": {"type": "reactive_sequence", "children": ["ready", "drive"]},
        "stop": {"type": "behavior", "expr": "0"},
        "ready": {"type": "condition", "native": "ready"},
        "drive": {"type": "action", "native": "drive"},
        "slow": {"type": "verifier", "native": "slow"},
    }
    (tmp_path / "tree.json").write_text(json.dumps({"version": 1, "root": "root", "nodes": nodes}))
    host = arbitree.Host(tmp_path / "tree.json", {"ready": Ready, "drive": Drive, "slow": Slow}, trace=True)
    host.set("ready", True)
    assert host.tick({"speed": 1}) == [{"battery": 1, "mode": "fast"}]
    assert host.tick({"speed": 9}) == [0]
    assert (host.trace()["nodes"]["job"]["reason"], host.board()["driven"]) == ("too fast", 0)


def test_reloading_survives_a_change_of_the_working_folder(graph, monkeypatch):
    monkeypatch.chdir(graph.parent)
    host = arbitree.Host(graph.name, {"charge": Charge})
    monkeypatch.chdir("/")
    graph.write_text(graph.read_text().replace("ctx.world.mode", "7"))
    host.reload()
    assert host.tick(Seen(50)) == [7] and host.trouble() is None


PAUSED_HOST = """
import sys, time, arbitree
host = arbitree.Host(sys.argv[1], serve="127.0.0.1:0", token="t", allow_control=True)
print(host.address(), flush=True)
while True:
    host.tick({"mode": 1})
    time.sleep(0.01)
"""


def test_ctrl_c_ends_a_host_that_an_editor_has_paused(graph):
    graph.write_text(graph.read_text().replace('"native": "charge"', '"expr": "1"'))
    host = subprocess.Popen(
        [sys.executable, "-c", PAUSED_HOST, graph], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    address, port = host.stdout.readline().split(":")
    with host, socket.create_connection((address, int(port))) as editor:

        def send(cbor):
            editor.sendall(len(cbor).to_bytes(4, "little") + cbor)

        send(b"\xa1eHello\xa2harbitree\x02etokenat")
        send(b"ePause")
        heard = b""
        while b"fpaused\xf5" not in heard:
            heard += editor.recv(65536)
            assert b"Refused" not in heard
        host.send_signal(signal.SIGINT)
        # The pulses keep the pause on, so only the signal can end it.
        for _ in range(600):
            with contextlib.suppress(OSError):
                send(b"ePulse")
            if host.poll() is not None:
                break
            time.sleep(0.1)
        host.kill()
        assert "KeyboardInterrupt" in host.stderr.read()


FORKING = """
import os, sys, arbitree

def opened():
    charge = type("Charge", (), {"applicable": lambda *_: True, "command": lambda *_: 1})
    return arbitree.Host(sys.argv[1], {"charge": charge}, record=sys.argv[2], serve="127.0.0.1:0")

host = opened()
host.tick({"battery": 1.0})
if os.fork() == 0:
    host.tick({"battery": 1.0})
    assert "forked" in host.trouble()
    host.close()
    sys.exit(0)
assert os.wait()[1] == 0 and len(os.listdir(os.path.expanduser("~/.arbitree/tokens"))) == 1
host.tick({"battery": 1.0})
end, hold = os.pipe()
if os.fork() == 0:
    os.close(hold)
    os._exit(len(os.read(end, 1)))
host.close()
opened().close()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")
def test_a_forked_process_leaves_the_recording_and_the_token_to_its_parent(graph, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    subprocess.run([sys.executable, "-c", FORKING, graph, tmp_path / "r.rec"], check=True, timeout=60)
    recorded = gzip.decompress((tmp_path / "r.1.rec").read_bytes())
    assert recorded.count(b"Step") - recorded.count(b"stops") == 2 and recorded.endswith(b"End")
