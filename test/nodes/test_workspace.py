"""zap_interfaces alone, in someone else's workspace."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ament_index_python import get_package_prefix

HERE = Path(__file__).parent
PATHS = (
    "AMENT_PREFIX_PATH",
    "CMAKE_PREFIX_PATH",
    "COLCON_PREFIX_PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
)


def test_clients_built_in_another_workspace(zap, tmp_path):
    shutil.copytree(HERE.parents[1] / "src/zap_interfaces", tmp_path / "src/zap_interfaces")
    shutil.copytree(HERE / "foreign", tmp_path / "src/foreign")
    ours = str(Path(get_package_prefix("zap_interfaces")).parent)
    environment = dict(os.environ)
    for name in PATHS:
        folders = environment.get(name, "").split(os.pathsep)
        environment[name] = os.pathsep.join(each for each in folders if not each.startswith(ours))
    script = """set -e
        "$0" -m colcon build
        source install/setup.bash
        install/foreign/bin/foreign
        timeout 90 "$0" src/foreign/client.py
    """
    command = ["bash", "-c", script, sys.executable]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    origin, level, steps = done.stdout.splitlines()[-1].split()
    assert (Path(origin).is_relative_to(tmp_path), level, steps) == (True, "stable", "3")
