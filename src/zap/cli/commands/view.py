"""Show a saved plan in RViz."""

import argparse
from contextlib import suppress
from dataclasses import replace

from zap.files import user_path
from zap.nodes.bringup.graph import PARAMETERS, describe, parameter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="the plan folder")
    parser.add_argument("--cell", metavar="FILE", default="", help=PARAMETERS["cell"].description)


def run(args: argparse.Namespace) -> int:
    from zap.assembly.folder import read_plan
    from zap.nodes.bringup.supervisor import Supervisor

    read_plan(args.folder)  # a bad folder is one error, before anything starts
    graph = describe({"cell": args.cell})
    arguments = (*graph.ros_arguments, *parameter("plan_folder", str(args.folder)))
    supervisor = Supervisor(replace(graph, nodes=("viewer",), ros_arguments=arguments))
    for note in graph.notes:
        print(note, flush=True)
    with supervisor, suppress(KeyboardInterrupt):
        supervisor.run()
    return 0
