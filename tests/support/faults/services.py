"""The services outside the installation: a model that can hang, and a slow tracker."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from tests.support.github_stand_in import GitHub
from tests.support.quick_openai import quick_openai


class Model:
    """OpenAI's stand-in behind a relay. Unless it is `answering`, nothing gets through."""

    def __init__(self, port):
        self.url, self._port, self.answering = None, port, asyncio.Event()
        self.answering.set()
        self.relays = set()

    async def relay(self, reader, writer):
        self.relays.add(asyncio.current_task())
        with suppress(asyncio.CancelledError):
            replies, requests = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(self._pass(reader, requests), self._pass(replies, writer))
        self.relays.discard(asyncio.current_task())

    async def _pass(self, reader, writer):
        try:
            with suppress(OSError):
                while data := await reader.read(2**16):
                    await self.answering.wait()
                    writer.write(data)
        finally:
            writer.close()


@asynccontextmanager
async def hangable_model():
    async with quick_openai(questions=1) as url:
        model = Model(urlsplit(url).port)
        server = await asyncio.start_server(model.relay, "127.0.0.1", 0)
        model.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        try:
            yield model
        finally:
            server.close()
            for relay in model.relays:
                relay.cancel()


class SlowGitHub(GitHub):
    """It makes an issue some time after it is asked, and says so some time after that."""

    def __init__(self):
        super().__init__()
        self.before_s = self.after_s = 0
        self.creating = threading.Event()

    def receive(self, request):
        if not self.creates(request):
            return super().receive(request)
        before_s, after_s = self.before_s, self.after_s
        self.creating.set()
        time.sleep(before_s)
        reply = super().receive(request)
        time.sleep(after_s)
        self.creating.clear()
        return reply
