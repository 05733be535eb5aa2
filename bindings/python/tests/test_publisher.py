"""Against BehaviorTree.CPP's own publisher. The program `arbitree` must be on the path."""

import json
import subprocess
import sys
from pathlib import Path


def transitions(folder, name):
    output = subprocess.check_output(["arbitree", "log", name, "--json"], cwd=folder, text=True)
    return [(line["node"], line["status"]) for line in map(json.loads, output.splitlines())]


def test_what_is_recorded_from_the_publisher_is_what_the_library_logs(tmp_path):
    robot = Path(__file__).with_name("real_publisher.py")
    subprocess.run(
        ["unshare", "--map-root-user", "--net", sys.executable, robot], cwd=tmp_path, check=True, timeout=60
    )
    seen = transitions(tmp_path, "seen.btlog")
    assert seen == transitions(tmp_path, "own.btlog")
    assert seen.count(("plug", "failure")) == 2
