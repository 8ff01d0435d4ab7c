"""zap_interfaces alone, in someone else's workspace."""

import subprocess
import sys
from pathlib import Path


def test_clients_built_in_another_workspace(foreign_workspace, zap, graph):
    folder, environment, build = foreign_workspace
    output, _ = build.communicate()
    assert build.returncode == 0, output
    script = 'source install/setup.bash && install/foreign/bin/foreign && exec "$@"'
    command = ["bash", "-c", script, "-", sys.executable, "src/foreign/client.py"]
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment | graph.domain,
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert done.returncode == 0, done.stderr
    origin, level, steps = done.stdout.split()
    assert (Path(origin).is_relative_to(folder), level, steps) == (True, "stable", "3")
