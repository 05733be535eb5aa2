"""Flies commander.json in a loop of its own, with a native leaf that waits for a slow camera."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from quad import Quad

import arbitree

DT = 0.1
camera = ThreadPoolExecutor(1)


async def photograph(ctx: arbitree.Context) -> None:
    """In the editor and in tests, the node's stub stands in for this. Halting the node cancels the future."""
    ctx.note("waiting for the camera")
    await arbitree.wait(camera.submit(time.sleep, 0.002))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pause", type=float, default=0.001, help="seconds between ticks")
    parser.add_argument("--serve", help="an address for `arbitree attach`")
    parser.add_argument("--record")
    flags = parser.parse_args()

    quad, graph = Quad(flags.seed, DT), Path(__file__).with_name("commander.json")
    with arbitree.Host(graph, {"photograph": photograph}, serve=flags.serve, record=flags.record) as host:
        while quad.result is None:
            host.metric("altitude", quad.position[2])
            for order in quad.events:
                host.send(order)
            commands = host.tick(quad.observation, dt=DT)
            quad.step(commands[-1] if commands else None)
            time.sleep(flags.pause)
        print(quad.result, quad.metrics(), "health:", host.health()["severity"])


if __name__ == "__main__":
    main()
