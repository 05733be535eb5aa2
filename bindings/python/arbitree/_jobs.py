"""Leaves whose work takes many ticks: coroutines, generators, and classes with `start` and `poll`."""

import asyncio
import contextlib
import inspect
import types
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Any, TypeVar

from arbitree._native import Context

Result = TypeVar("Result")


@types.coroutine
def next_tick() -> Generator[None, None, None]:
    """In a leaf that is a coroutine, `await next_tick()` ends this tick's part."""
    yield


@types.coroutine
def wait(future: Future[Result]) -> Generator[Future[Result], None, Result]:
    """In a leaf that is a coroutine, `await wait(future)` gives the result of a thread's work."""
    if not future.done():
        yield future
    return future.result()


def _is_resumable(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function)


class _Coroutine:
    """Runs a coroutine or a generator on by one step in each tick, unless it waits for a future."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.awaited: Any = None

    def start(self, ctx: Context, *command: object) -> None:
        self.running = self.function(ctx, *command)
        self.awaited = None

    def poll(self, ctx: Context, ticket: None) -> object:
        if self.awaited is not None and not self.awaited.done():
            return "running"
        try:
            given = self.running.send(None)
        except StopIteration as end:
            return {None: "success", True: "success", False: "failure"}.get(end.value, end.value)
        except asyncio.CancelledError:
            return "failure"
        self.awaited = given if hasattr(given, "done") else None
        if asyncio.isfuture(given):
            # A task does the same, so that others can await that future too.
            given._asyncio_future_blocking = False
        elif self.awaited is None and given not in (None, "running"):
            raise TypeError(f"a leaf yields nothing or a future, not {given!r}; send with `ctx.emit`")
        return "running"

    def cancel(self, ctx: Context, ticket: None) -> None:
        if self.awaited is not None:
            self.awaited.cancel()
        if inspect.iscoroutine(self.running) and self.running.cr_frame is not None:
            with contextlib.suppress(asyncio.CancelledError, StopIteration):
                self.running.throw(asyncio.CancelledError())
        self.running.close()


class _Job:
    """The work of one node and agent. A ticket that is no number or string stays here, as no save can hold it."""

    source: Any

    def __init__(self) -> None:
        self.leaf = self.source() if isinstance(self.source, type) else self.source
        function = getattr(self.leaf, "tick", self.leaf)
        self.work: Any = _Coroutine(function) if _is_resumable(function) else self.leaf
        self.tickets: list[object] = []

    def start(self, ctx: Context, command: object) -> object:
        self.tickets = []
        ticket = self.work.start(ctx, *([command] if hasattr(self.leaf, "command") else []))
        self.tickets = [ticket]
        is_plain = isinstance(ticket, str) or (isinstance(ticket, int) and ticket.bit_length() < 64)
        return ticket if is_plain else None

    def poll(self, ctx: Context, saved: object) -> object:
        if not self.tickets and saved is None:
            # The agent was loaded, and its work did not come with it.
            self.start(ctx, ctx.this["command"])
        return self.work.poll(ctx, (self.tickets or [saved])[0])

    def cancel(self, ctx: Context, saved: object) -> None:
        tickets, self.tickets = self.tickets, []
        if hasattr(self.work, "cancel") and (tickets or saved is not None):
            self.work.cancel(ctx, (tickets or [saved])[0])


class _JobWithCommand(_Job):
    def command(self, ctx: Context) -> object:
        return self.leaf.command(ctx)


def as_leaf(source: Any) -> object:
    """A class with `start`, `poll` and `cancel` for work over many ticks. Any other leaf stays as it is."""
    has_steps = hasattr(source, "start") and hasattr(source, "poll") and not hasattr(source, "tick")
    if not has_steps and not _is_resumable(getattr(source, "tick", source)):
        return source
    base = _JobWithCommand if hasattr(source, "command") else _Job
    return type("Job", (base,), {"source": staticmethod(source)})
