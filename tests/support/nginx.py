"""The real nginx on loopback, with the configuration that the docs give."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.loopback import missing

RECIPE = Path(__file__).parents[2] / "docs" / "nginx.conf"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(folder, port, *node_ports, https=True):
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        missing("nginx is not installed. Try `apt-get install nginx`.")
    site = RECIPE.read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
    node = re.search(r".*:8765.*\n", site)[0]
    site = site.replace(node, "".join(node.replace(":8765", f":{each}") for each in node_ports))
    if https:
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
        certify += " -keyout privkey.pem -out fullchain.pem"
        subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
        site = site.replace("/etc/letsencrypt/live/interviews.example.com", str(folder))
    else:
        site = re.sub(r" ssl(?=;)|ssl_certificate.*", "", site)
    paths = " ".join(f"{name}_temp_path {folder};" for name in TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"pid {folder}/pid; events {{}}\nhttp {{ access_log off; {paths}\n{site}}}"
    )
    command = [program, "-e", folder / "errors.log", "-c", folder / "nginx.conf"]
    subprocess.run(command, check=True)  # returns once nginx is listening
    try:
        yield
    finally:
        subprocess.run([*command, "-s", "stop"], check=True)
