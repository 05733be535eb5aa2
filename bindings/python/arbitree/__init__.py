"""Arbitree's decision graphs in Python.

`Host` ticks a graph from your own loop. `arbitree.world` makes your simulator a world for the editor.
"""

from arbitree._jobs import next_tick, wait
from arbitree._native import Context, Error, Host

__all__ = ["Context", "Error", "Host", "next_tick", "wait"]
