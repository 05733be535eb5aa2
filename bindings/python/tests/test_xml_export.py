"""BehaviorTree.CPP itself loads what `arbitree export --to xml` writes. The program must be on the path."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import behaviortreepy as bt
import pytest

ROOT = Path(__file__).parents[3]
CONFORMANCE = ROOT / "runtime/core/tests/conformance"
GRAPHS = sorted(ROOT.glob("runtime/btcpp/formats/tests/awkward_names/*.json"))


def export(graph, folder):
    file = folder / "out.xml"
    command = ["arbitree", "export", graph, "--to", "xml", "-o", file, "--force"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return file.read_text() if done.returncode == 0 else None, done.stderr


def load(text):
    root, factory, ticked = ElementTree.fromstring(text), bt.BehaviorTreeFactory(), []
    for model in root.iterfind("TreeNodesModel/*"):
        name = model.get("ID")
        register = (
            factory.register_simple_condition if model.tag == "Condition" else factory.register_simple_action
        )
        register(name, lambda _, name=name: ticked.append(name) or bt.NodeStatus.SUCCESS)
        # These bindings cannot declare ports.
        for use in root.iter(name):
            for port in model:
                use.attrib.pop(port.get("name"), None)
    tree = factory.create_tree_from_text(ElementTree.tostring(root, encoding="unicode"))
    return tree, ticked


@pytest.mark.parametrize("graph", GRAPHS, ids=lambda graph: graph.stem)
def test_the_library_loads_an_export_and_runs_the_users_leaves(graph, tmp_path):
    text, errors = export(graph, tmp_path)
    assert text, errors
    tree, ticked = load(text)
    tree.tick_exactly_once()
    assert ticked


def test_the_library_loads_random_trees(tmp_path):
    shutil.copytree(CONFORMANCE, tmp_path, dirs_exist_ok=True)
    cases = (CONFORMANCE / "behavior_tree.jsonl").read_text().splitlines()[:100]
    for case in map(json.loads, cases):
        (tmp_path / "graph.json").write_text(json.dumps(case["graph"]))
        text, errors = export(tmp_path / "graph.json", tmp_path)
        assert text, errors
        assert load(text)[0].root_node()


def test_the_library_loads_the_line_robot(tmp_path):
    text, errors = export(ROOT / "samples/line_robot/line_robot.json", tmp_path)
    assert text, errors
    assert load(text)[0].root_node()
