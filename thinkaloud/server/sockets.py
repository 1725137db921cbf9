"""The participant's WebSocket: a token opens one interview, and frames go to its conductor."""

import asyncio
import json
from contextlib import suppress

from aiohttp import WSCloseCode, WSMessage, WSMsgType, web
from pydantic import ValidationError

from capture import wire
from runtime.conductor import Conductor
from thinkaloud.live import LiveInterviews

HELLO_LIMIT_S = 10
HEARTBEAT_S = 10
MAX_UNSENT_FRAMES = 1000


class _Connection:
    """Queues what the conductor sends, so that a slow browser holds up nobody else."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket
        self._unsent: asyncio.Queue[wire.Outgoing | bytes] = asyncio.Queue(MAX_UNSENT_FRAMES)
        self._dropped = asyncio.Event()

    def send(self, message: wire.Outgoing | bytes) -> None:
        try:
            self._unsent.put_nowait(message)
        except asyncio.QueueFull:
            self.close()

    def close(self) -> None:
        self._dropped.set()

    async def until_closed(self) -> None:
        await self._dropped.wait()

    async def write(self) -> None:
        with suppress(ConnectionError):
            while True:
                message = await self._unsent.get()
                if isinstance(message, bytes):
                    await self._socket.send_bytes(message)
                else:
                    await self._socket.send_str(wire.encode(message))


class InterviewSockets:
    def __init__(self, live: LiveInterviews) -> None:
        self._live = live
        self._connections: set[_Connection] = set()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(
            heartbeat=HEARTBEAT_S, max_msg_size=wire.MAX_MESSAGE_BYTES, compress=False, timeout=2
        )
        await socket.prepare(request)
        hello = await _hello(socket)
        if hello is not None:
            conductor = await self._live.find(hello.token)
            if conductor is not None:
                await self._relay(socket, conductor, hello)
            else:
                refusal = wire.Refused("unknown_token", "This link opens no interview.")
                with suppress(ConnectionError):
                    await socket.send_str(wire.encode(refusal))
        await socket.close(code=WSCloseCode.GOING_AWAY)
        return socket

    async def close_all(self, app: web.Application) -> None:
        for connection in self._connections:
            connection.close()

    async def _relay(
        self, socket: web.WebSocketResponse, conductor: Conductor, hello: wire.Hello
    ) -> None:
        connection = _Connection(socket)
        self._connections.add(connection)
        conductor.enter(connection, page=hello.page)
        work = (_read(socket, conductor, connection), connection.write(), connection.until_closed())
        tasks = [asyncio.create_task(each) for each in work]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            self._connections.discard(connection)
            conductor.leave(connection)


async def _hello(socket: web.WebSocketResponse) -> wire.Hello | None:
    with suppress(TimeoutError, ValidationError):
        async with asyncio.timeout(HELLO_LIMIT_S):
            frame = await socket.receive()
        if frame.type is WSMsgType.TEXT:
            message = wire.INCOMING.validate_json(frame.data)
            return message if isinstance(message, wire.Hello) else None
    return None


async def _read(socket: web.WebSocketResponse, conductor: Conductor, sender: _Connection) -> None:
    async for frame in socket:
        try:
            if frame.type is WSMsgType.BINARY:
                conductor.receive_audio(sender, *wire.unpack_audio(frame.data))
            elif frame.type is WSMsgType.TEXT:
                conductor.receive(sender, wire.INCOMING.validate_json(frame.data))
        except ValueError as error:
            _refuse(frame, error, sender)


def _refuse(frame: WSMessage, error: ValueError, sender: _Connection) -> None:
    message = str(error)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    sender.send(wire.Refused("bad_message", message))
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        report = json.loads(frame.data)
        sender.send(wire.Ack(str(report["stream"]), int(report["n"])))
