"""The recipe in docs/remote.md: its own nginx.conf, in front of the real server."""

import asyncio
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from studies import library
from tests.support.app import free_port, running
from tests.support.browser import chromium
from tests.support.speaking import Wiretap

RECIPE = Path(__file__).parents[2] / "docs" / "nginx.conf"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(folder, port, upstream_port):
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    files = "-keyout privkey.pem -out fullchain.pem"
    subprocess.run([*certify.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    site = RECIPE.read_text()
    site = site.replace("/etc/letsencrypt/live/interviews.example.com", str(folder))
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace(":8765", f":{upstream_port}")
    paths = " ".join(f"{name}_temp_path {folder};" for name in TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"pid {folder}/pid; events {{}}\nhttp {{ access_log off; {paths}\n{site}}}"
    )
    command = [NGINX, "-e", folder / "errors.log", "-c", folder / "nginx.conf"]
    subprocess.run(command, check=True)  # returns once nginx is listening
    try:
        yield
    finally:
        subprocess.run([*command, "-s", "stop"], check=True)


@pytest.mark.skipif(not NGINX and "CI" not in os.environ, reason="install nginx to run this")
async def test_a_remote_participant_takes_part_through_https(tmp_path):
    port, public_port, study = free_port(), free_port(), library.path_of("discovery")
    public = f"https://127.0.0.1:{public_port}"
    with (
        nginx(tmp_path, public_port, port),
        running("run", study, "--public-url", public, data=tmp_path, port=port) as server,
    ):
        assert server.link == f"{public}/s/discovery"
        async with chromium() as browser:
            context = await browser.new_context(
                permissions=["microphone"], ignore_https_errors=True
            )
            tap, page = Wiretap(context), await context.new_page()
            await page.goto(f"{server.link}?participant=P7")
            await page.get_by_role("button", name="Agree and continue").click()
            await page.get_by_role("button", name="Start").click()
            await tap.until(lambda: "audio_ack" in tap.text)
            await page.get_by_role("button", name="Stop").click()
            await page.get_by_role("button", name="Stop interview").click()
            await tap.until(lambda: tap.view["status"] == "stopped")
        record = server.record(tap.token)
        folder = await asyncio.to_thread(server.report_of, record.id)
    assert record.participant == "P7"
    assert (folder / "audio.wav").stat().st_size > 16_000
