"""Start the ROS 2 graph, as `ros2 launch zap_bringup full.launch.py` does."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import Any

from zap.errors import ZapError
from zap.files import user_path
from zap.nodes.bringup.graph import ARGUMENTS, describe, require_ros


def configure(parser: argparse.ArgumentParser) -> None:
    for name, (description, default, choices) in ARGUMENTS.items():
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, default=default, choices=choices, help=description)
    parser.add_argument(
        "--once", metavar="DIR", type=user_path, help="plan into DIR, print the plan and stop"
    )


def run(args: argparse.Namespace) -> int:
    from zap.nodes.bringup.supervisor import Supervisor

    require_ros()
    arguments = {name: getattr(args, name) for name in ARGUMENTS}
    graph = describe(arguments | ({"rviz": "false"} if args.once else {}))
    drivers = {}
    if "moveit" in graph.nodes:
        from zap.nodes.bringup.commands import driver_commands  # slow to import

        drivers = driver_commands(arguments)
    for note in graph.notes:
        print(note, flush=True)
    with Supervisor(graph, drivers) as supervisor:
        if args.once:
            return _plan_once(supervisor, args.once)
        with suppress(KeyboardInterrupt):
            supervisor.run()
    return 0


def _plan_once(supervisor: Any, folder: Path) -> int:
    from zap.nodes.client import Client

    with Client() as client:
        supervisor.run(until=client.is_connected)
        running = client.start(out=folder.absolute())
        supervisor.run(until=running.done)
        result = running.result()
    if not result.summary:
        raise ZapError(result.error_msg)
    print(result.summary)
    print(f"Report: {folder / 'report.html'}")
    return 1 if result.error_code else 0
