"""A client's open connections belong to one event loop, and jobs run loops of their own."""

import asyncio
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar


class _Client(Protocol):
    async def close(self) -> None: ...


C = TypeVar("C", bound=_Client)

_keepers: set[asyncio.Task[None]] = set()


class PerLoop(Generic[C]):
    """Makes a client the first time that a loop asks, and closes it when that loop ends."""

    def __init__(self, make: Callable[[], C]) -> None:
        self._make = make
        self._clients: dict[asyncio.AbstractEventLoop, C] = {}

    def get(self) -> C:
        loop = asyncio.get_running_loop()
        if loop not in self._clients:
            self._clients[loop] = self._make()
            keeper = loop.create_task(self._keep(loop))
            _keepers.add(keeper)
            keeper.add_done_callback(_keepers.discard)
        return self._clients[loop]

    async def _keep(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            await loop.create_future()  # `asyncio.run` cancels every task as it ends.
        finally:
            await self._clients.pop(loop).close()
