"""A researcher who sends findings to the tracker, and presses Send again if no answer comes."""

import asyncio
from contextlib import suppress

import aiohttp

from tests.support.faults.participant import RETRY_S


class Researcher:
    def __init__(self, installation, http, key):
        self._installation, self._http = installation, http
        self._headers = {"Authorization": f"Bearer {key}"}
        self._used_cards = set()
        self.sent = []
        """The findings for which Send was pressed."""

    async def new_finding(self):
        """A reviewed one, made of one card. None if every card so far has been used."""
        cards = (await self._call("GET", "/evidence?limit=50"))["items"]
        if not (unused := [card["id"] for card in cards if card["id"] not in self._used_cards]):
            return None
        self._used_cards.add(unused[0])
        finding = await self._call("POST", "/findings", evidence_id=unused[0])
        return (await self._call("POST", f"/findings/{finding['id']}/review"))["id"]

    async def send(self, finding):
        self.sent.append(finding)
        while True:
            with suppress(aiohttp.ClientError, OSError):
                preview = await self._call("GET", f"/findings/{finding}/preview")
                return await self._call(
                    "POST", f"/findings/{finding}/send", preview_id=preview["id"]
                )
            await asyncio.sleep(RETRY_S)

    async def _call(self, method, path, **body):
        url = f"{await self._installation.address()}/api/v1{path}"
        asking = self._http.request(method, url, json=body or None, headers=self._headers)
        async with asking as answer:
            answer.raise_for_status()
            return await answer.json()
