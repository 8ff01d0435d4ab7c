"""Install the ROS wheels into a folder that is then sourced like /opt/ros/jazzy.

Inside the virtual environment itself they would restart every Python that runs there.
"""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

prefix = Path(sys.argv[1]).resolve()
lock = Path(__file__).with_name("requirements.lock")
options = ["--quiet", "--no-deps", "--ignore-installed", "--no-warn-script-location"]
pip = [sys.executable, "-m", "pip", "install", *options]
subprocess.run([*pip, "--prefix", prefix, "--requirement", lock], check=True)

# The wheels' CMake exports name their builder's include folders.
for export in prefix.glob("share/*/cmake/*Export.cmake"):
    text = re.sub(r'/opt/python/[^;"]*/numpy/[^;"]*', np.get_include(), export.read_text())
    export.write_text(re.sub(r'/opt/python/[^;"]*', sysconfig.get_path("include"), text))

(site,) = prefix.glob("lib/python*/site-packages")
folders = {
    "AMENT_PREFIX_PATH": [prefix],
    "CMAKE_PREFIX_PATH": [prefix],
    "LD_LIBRARY_PATH": [prefix / "lib", *sorted(site.glob("ros_*.libs"))],
    "PATH": [site / "cmake/data/bin"],
    "PYTHONPATH": [site],
}
lines = [
    f'export {name}={shlex.quote(os.pathsep.join(map(str, paths)))}"${{{name}:+:${name}}}"'
    for name, paths in folders.items()
]
lines.append('export ROS_AUTOMATIC_DISCOVERY_RANGE="${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}"')
for shell in ("sh", "bash", "zsh"):  # install/setup.* sources these
    (prefix / f"local_setup.{shell}").write_text("\n".join(lines) + "\n")
