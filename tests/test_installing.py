"""What is installed must hold all that the program needs, and run from any folder."""

import site
import subprocess
import sys
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pytest

from tests.support.app import running

PROJECT = Path(__file__).parents[1]


def wheel(folder):
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", folder, PROJECT]
    subprocess.run(build, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (PROJECT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_demo_from_another_folder(source, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    install = [sys.executable, "-m", "uv", "pip", "install", "--python", home, "--no-deps"]
    subprocess.run([*install, source(tmp_path)], check=True, capture_output=True)
    # Borrows the dependencies. A folder named in a .pth file has its own .pth files ignored, so
    # the editable install of this project stays out of reach.
    packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    program = [home / "bin" / "thinkaloud"]
    with running("demo", "--no-open", data=tmp_path / "data", program=program, cwd=home) as server:
        cart = server.wait_for(r"http\S+/cart")[0]
        for url in (cart, server.link, f"{server.url}/v1/widget/widget.css"):
            with urllib.request.urlopen(url) as page:
                assert page.read()
