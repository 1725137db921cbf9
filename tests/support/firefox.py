"""Stock Firefox, which Playwright cannot drive, through as much WebDriver BiDi as a test needs."""

import asyncio
import itertools
import json
import os
import re
import shutil
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support.browser import WAIT_S

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

_PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    # Only loopback is reached: whatever else Firefox asks for goes to a proxy that is not there.
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 1,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
}
_FIND = """(text) => [document, document.querySelector("thinkaloud-widget")?.shadowRoot]
  .flatMap((root) => [...(root?.querySelectorAll("a, button, p, b, h1, h2") ?? [])])
  .find((found) => found.textContent === text && found.checkVisibility() && !found.disabled)"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()

    async def send(self, method, **params):
        await self._socket.send(
            json.dumps({"id": next(self._ids), "method": method, "params": params})
        )
        return json.loads(await self._socket.recv())

    async def windows(self):
        tree = await self.send("browsingContext.getTree", maxDepth=0)
        return [window["context"] for window in tree["result"]["contexts"]]

    async def sees(self, window, text):
        """Waits for an element with just this text, in the page or the widget."""
        call = {"target": {"context": window}, "awaitPromise": False}
        try:
            async with asyncio.timeout(WAIT_S):
                while True:
                    expression = f"({_FIND})({json.dumps(text)})"
                    answer = await self.send("script.evaluate", expression=expression, **call)
                    if found := answer.get("result", {}).get("result", {}).get("sharedId"):
                        return found
                    await asyncio.sleep(0.1)
        except TimeoutError:
            raise AssertionError(f"Firefox does not show {text!r}") from None

    async def press(self, window, text):
        element = {"type": "element", "element": {"sharedId": await self.sees(window, text)}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": element}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        await self.send("input.performActions", context=window, actions=[mouse])
        await self.send("input.releaseActions", context=window)


@asynccontextmanager
async def firefox(profile, env):
    lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in _PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    arguments = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    process = await asyncio.create_subprocess_exec(
        FIREFOX,
        *arguments,
        env=os.environ | env,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(WAIT_S):
            async for line in process.stderr:
                if listening := re.search(r"BiDi listening on (ws://\S+)", line.decode()):
                    break
        async with connect(f"{listening[1]}/session", proxy=None) as socket:
            browser = Firefox(socket)
            await browser.send("session.new", capabilities={})
            yield browser
    finally:
        process.terminate()
        await process.wait()
