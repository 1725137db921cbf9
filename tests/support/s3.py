"""A real SeaweedFS on loopback, started when first asked for and stopped at exit."""

import atexit
import itertools
import json
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import httpx2
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.loopback import free_ports, missing, wait_until_ready

BUCKET = "interviews"
KEY_ID, SECRET = "test-key", "not-for-printing-either"
_CACHED = "~/.cache/thinkaloud/seaweedfs"


@cache
def s3():
    server = SeaweedFS()
    atexit.register(server.remove)
    server.start()
    return server


class SeaweedFS:
    def __init__(self):
        self._weed = _program()
        self._folder = Path(tempfile.mkdtemp(prefix="thinkaloud-s3-"))
        self._numbers = itertools.count(1)
        self._process = None
        parts = ("master", "volume", "filer", "s3")
        flags = [f"-{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        self._ports = dict(zip(flags, free_ports(len(flags)), strict=True))
        self.variables = {
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._ports['-s3.port']}",
        }
        """With keys and an endpoint given, a client looks nowhere else for either."""

    def new_storage(self):
        """The variables that name an empty prefix, and let a process in."""
        url = f"s3://{BUCKET}/test-{next(self._numbers)}"
        return {"THINKALOUD_STORAGE_URL": url, **self.variables}

    def use(self, monkeypatch):
        """Lets this process in, and returns the URL of an empty prefix."""
        for name, value in self.variables.items():
            monkeypatch.setenv(name, value)
        return self.new_storage()["THINKALOUD_STORAGE_URL"]

    def client(self, url=f"s3://{BUCKET}"):
        return S3Store.from_url(
            url,
            access_key_id=KEY_ID,
            secret_access_key=SECRET,
            endpoint=self.variables["AWS_ENDPOINT_URL"],
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def start(self):
        credentials = [{"accessKey": KEY_ID, "secretKey": SECRET}]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
        (self._folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [self._weed, "server", "-ip=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json"]
        command += ["-master.peers=none", "-master.telemetry=false", "-s3.port.iceberg=0"]
        command += ["-master.volumeSizeLimitMB=1000", "-volume.max=30", "-volume.minFreeSpace=0"]
        command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
        command += [f"{flag}={port}" for flag, port in self._ports.items()]
        log = self._folder / "log"
        with log.open("a") as file:
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=file, stderr=file)
        wait_until_ready(self._process, log, self._make_bucket, (httpx2.HTTPError, BaseError))

    def _make_bucket(self):
        filer = f"http://127.0.0.1:{self._ports['-filer.port']}"
        httpx2.post(f"{filer}/buckets/{BUCKET}/", trust_env=False)
        # A new master lets one write through, and holds up the next until it is 15 s old.
        for key in ("first", "second"):
            self.client().put(key, b".")

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)


def _program():
    cached = Path(_CACHED).expanduser() / "bin"
    if not (weed := shutil.which("weed") or shutil.which("weed", path=cached)):
        install = f"micromamba create -y -p {_CACHED} -c conda-forge seaweedfs"
        missing(f"SeaweedFS is not installed. Try `{install}`.")
    return weed
