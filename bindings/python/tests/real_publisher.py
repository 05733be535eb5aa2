"""Runs a tree in BehaviorTree.CPP with its publisher and its logger, and records it with `arbitree attach`.

The publisher listens on every interface, so this must run in a network namespace of its own.
"""

import fcntl
import socket
import struct
import subprocess
import time

import behaviortreepy as bt

TREE = """<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence><Script code="level := 3"/><RetryUntilSuccessful num_attempts="2"><SubTree ID="Dock"/></RetryUntilSuccessful></Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Dock"><Sequence><Approach/><AlwaysFailure name="plug"/></Sequence></BehaviorTree>
</root>"""
SET_INTERFACE_FLAGS = 0x8914


def main():
    assert [
        name for _, name in socket.if_nameindex() if not name.startswith(("lo", "sit", "tunl", "ip"))
    ] == []
    fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", 1))
    factory = bt.BehaviorTreeFactory()
    factory.register_simple_stateful_action(
        "Approach", lambda _: bt.NodeStatus.RUNNING, lambda _: bt.NodeStatus.SUCCESS
    )
    tree = factory.create_tree_from_text(TREE)
    command = ["arbitree", "attach", "btcpp://127.0.0.1:1667", "--no-window", "--record", "seen.btlog"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
        try:
            publisher, logger = bt.Groot2Publisher(tree, 1667), bt.FileLogger(tree, "own.btlog")
            next(line for line in client.stderr if line.startswith("attached"))
            while tree.tick_exactly_once() == bt.NodeStatus.RUNNING:
                time.sleep(0.01)
            next(line for line in client.stdout if '"uid":1,' in line and "idle" in line)
        finally:
            client.kill()
    time.sleep(0.2)
    del logger, publisher


if __name__ == "__main__":
    main()
