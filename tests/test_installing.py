"""What is installed must hold all that the program needs, and run from any folder."""

import site
import subprocess
import sys
import sysconfig
import tomllib
import urllib.request
import venv
from pathlib import Path

import pytest

from tests.support.app import running

PROJECT = Path(__file__).parents[1]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", *arguments], check=True)


def install(source, home):
    """Into a new environment. Returns the folder of its packages."""
    venv.create(home, symlinks=True)
    uv("pip", "install", "--python", home, "--no-deps", source)
    return Path(sysconfig.get_path("purelib", vars={"base": home}))


@pytest.mark.skipif(not (PROJECT / ".git").exists(), reason="this is not a git checkout")
def test_installing_from_git_brings_every_file_of_the_packages(tmp_path):
    build = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    listing = [
        "git",
        "ls-tree",
        "-r",
        "--name-only",
        "HEAD",
        *build["targets"]["wheel"]["packages"],
    ]
    committed = subprocess.check_output(listing, cwd=PROJECT, text=True).splitlines()
    packages = install(f"git+{PROJECT.as_uri()}", tmp_path)
    assert "thinkaloud/__main__.py" in committed
    assert [name for name in committed if not (packages / name).exists()] == []
    assert (tmp_path / "bin" / "thinkaloud").exists()


def test_an_installed_wheel_runs_the_demo_from_another_folder(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, PROJECT)
    home = tmp_path / "venv"
    packages = install(next(tmp_path.glob("*.whl")), home)
    # Borrows the dependencies. A folder named in a .pth file has its own .pth files ignored, so
    # the editable install of this project stays out of reach.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    program = [home / "bin" / "thinkaloud"]
    with running("demo", "--no-open", data=tmp_path / "data", program=program, cwd=home) as server:
        cart = server.wait_for(r"http\S+/cart")[0]
        for url in (cart, server.link, f"{server.url}/v1/widget/widget.css"):
            with urllib.request.urlopen(url) as page:
                assert page.read()
