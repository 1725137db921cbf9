"""What an operator sees when the store is away, or a browser leaves in mid-request."""

import asyncio

import aiohttp
import pytest
import sqlalchemy as sa
from aiohttp import web

from tests.support.workspace import client_of, open_workspace, with_key
from thinkaloud.server.network import bind, listening, local_url
from thinkaloud.server.outages import outage_replies


def away(*_):
    raise sa.exc.OperationalError("SELECT 1", {}, OSError("connection refused"))


async def test_metrics_are_served_through_an_outage_to_a_key_that_stood(tmp_path, monkeypatch):
    with open_workspace(tmp_path) as workspace:
        revoked = with_key(workspace, "metrics:read")
        [key] = workspace.access.list_keys()
        standing = with_key(workspace, "metrics:read")
        async with client_of(workspace) as client:

            async def statuses(*keys):
                return [(await client.get("/metrics", headers=each)).status for each in keys]

            assert await statuses(standing, revoked) == [200, 200]
            workspace.access.revoke_key(key.id)
            assert await statuses(revoked) == [401]
            with monkeypatch.context() as outage:
                outage.setattr(sa.Engine, "connect", away)
                assert await statuses(standing, revoked) == [200, 503]
                scraped = await (await client.get("/metrics", headers=standing)).text()
    assert "thinkaloud_extractions_waiting NaN" in scraped


async def test_a_browser_that_leaves_before_its_socket_opens_is_no_error(caplog):
    answered = asyncio.Event()

    async def open_too_late(request):
        request.transport.abort()
        answered.set()
        await web.WebSocketResponse().prepare(request)

    app = web.Application(middlewares=[outage_replies])
    app.router.add_get("/", open_too_late)
    with bind("127.0.0.1", 0) as listener:
        async with listening(app, listener), aiohttp.ClientSession() as http:
            with pytest.raises(aiohttp.ClientError):
                await http.ws_connect(local_url(listener))
    assert answered.is_set()
    assert "Traceback" not in caplog.text
