"""The graph's start, its cost beside the library's, and its memory over many goals.

source install/setup.bash && python bench/graph.py ASSEMBLIES
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)

import psutil

import zap
from zap.bench.cases import find_cases
from zap.nodes.bringup.graph import NODES
from zap.nodes.client import Client, error_name

# CPU seconds on one core: ASAP at commit 3727e71, dfs, heur-out, no grasps.
ASAP = {
    "asap_beam": 114,
    "ikea_table_torsby_1549": 53,
    "fabrica_plumbers_block": 244,
    "ikea_bookcase_expedit_0374": 150,
    "lta_tetris_1": 93,
}


@contextmanager
def started():
    """The client, the nodes' processes, and the seconds until all nodes and cameras were ready."""
    with Client() as client:
        start = time.monotonic()
        command = [Path(sys.executable).with_name("zap"), "up", "--rviz", "false"]
        launcher = psutil.Popen(command, stderr=subprocess.DEVNULL)
        try:
            client.wait_until_ready(120)
            seconds = time.monotonic() - start
            yield client, dict(zip(NODES, launcher.children(), strict=True)), seconds
        finally:
            launcher.terminate()
            launcher.wait()


def timed(work, *arguments, **keywords):
    start = time.monotonic()
    result = work(*arguments, **keywords)
    return time.monotonic() - start, result


def compare(client, folder, names, repeats, out):
    cases = {case.name: case for case in find_cases(folder.resolve())}
    print("assembly                     calls  library  graph  allowed")
    for name in names:
        source, units = cases[name].source, cases[name].units
        alone, through = [], []
        for _ in range(repeats + 1):  # the first pays for imports
            seconds, plan = timed(zap.plan, source, zap.Options(units=units), out=out / "library")
            alone.append(seconds)
            seconds, result = timed(client.plan, source=source, units=units, out=out / "graph")
            through.append(seconds)
            assert [step.part for step in result.plan.steps] == [step.part for step in plan.steps]
        library, graph = median(alone[1:]), median(through[1:])
        allowed = 1.3 * library + 0.2
        calls, mark = plan.effort.verifier_calls, "" if graph <= allowed else "  TOO SLOW"
        print(f"{name:28} {calls:5} {library:8.2f} {graph:6.2f} {allowed:8.2f}{mark}", flush=True)


def memory(client, nodes, goals, out):
    print("goals " + "".join(f"{name:>9}" for name in nodes) + "  (MB resident)")
    for number in range(1, goals + 1):
        source = f"example:{('stool', 'lamp', 'car')[number % 3]}"
        result = client.plan(source=source, cameras=None if number % 10 == 0 else False, out=out)
        assert not result.error_code, result.error_msg
        if number % max(goals // 4, 1) == 0:
            sizes = (process.memory_info().rss / 1e6 for process in nodes.values())
            print(f"{number:5} " + "".join(f"{size:9.1f}" for size in sizes), flush=True)


def interruptions(client, nodes):
    """Goals that wait for the frozen planner, so that only the interruption can end them."""
    for name in ("cancel", "death of a node"):
        client.wait_until_ready(120)
        nodes["planner"].suspend()
        running = client.start(cameras=False)
        start = time.monotonic()
        running.cancel() if name == "cancel" else nodes["planner"].kill()
        result = running.result()
        print(f"{name}: {error_name(result)} after {time.monotonic() - start:.2f} s", flush=True)
        if name == "cancel":
            nodes["planner"].resume()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="assemblies, with their manifest.json")
    parser.add_argument("--names", nargs="*", default=list(ASAP))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--goals", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as out, started() as (client, nodes, seconds):
        processor = sum(sum(process.cpu_times()[:2]) for process in nodes.values())
        print(f"ready in {seconds:.1f} s ({processor:.1f} s of CPU); allowed: 5 s", flush=True)
        memory(client, nodes, args.goals, Path(out, "examples"))
        compare(client, args.folder, args.names, args.repeats, Path(out))
        interruptions(client, nodes)


if __name__ == "__main__":
    main()
