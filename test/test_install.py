"""The package works away from the checkout and without ROS."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WITHOUT_ROS = """
import sys
sys.modules["rclpy"] = None
import zap.cli.main
assert zap.__file__.startswith(sys.argv[1]), zap.__file__
sys.exit(zap.cli.main.main(sys.argv[2:]))
"""


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("checkout")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run("git", *identity, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", cwd=folder)
    return folder


@pytest.fixture(params=["wheel", "git"])
def installed(request, checkout, tmp_path):
    """ZAP alone. Its dependencies come from the environment that runs the tests."""
    source = f"git+{checkout.as_uri()}"
    if request.param == "wheel":  # by way of the source archive
        build = (sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check")
        run(*build, "--outdir", tmp_path, checkout, cwd=tmp_path)
        (source,) = tmp_path.glob("*.whl")
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--target", tmp_path / "site")
    run(sys.executable, "-m", "pip", "install", *options, source, cwd=tmp_path)
    return tmp_path / "site"


def test_an_installed_copy_is_whole_and_plans(checkout, installed, tmp_path):
    for path in (checkout / "src/zap").rglob("*"):
        if path.is_file():
            assert (
                installed / path.relative_to(checkout / "src")
            ).read_bytes() == path.read_bytes()
    assert (installed / "bin/zap").exists()
    command = (
        sys.executable,
        "-c",
        WITHOUT_ROS,
        installed,
        "plan",
        "example:stool",
        "--out",
        "out",
    )
    run(*command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(installed)})
    assert json.loads((tmp_path / "out/plan.json").read_text())["status"] == "planned"
