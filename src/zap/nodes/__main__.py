"""`zap_node NAME [--ros-args ...]` runs one node of the graph.

`zap_node drivers ARGUMENTS` is for the launch file, whose Python may lack ZAP's requirements: it
prints the drivers' commands for these launch arguments, both as JSON.
"""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import NoReturn

from zap.errors import ZapError
from zap.nodes.bringup.graph import MISCONFIGURED, PROGRAMS, STOP_SIGNALS, environment

_MODULES = {"moveit": "moveit_node"}  # the folder has its name


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until there is something to close
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    if name == "drivers":
        sys.exit(_print_drivers(sys.argv[2]))
    if name not in PROGRAMS:
        sys.exit(f"usage: zap_node {{{','.join(PROGRAMS)}}} [--ros-args ...]")
    os.environ.update(environment() | os.environ)
    _run(name)


def _print_drivers(arguments: str) -> str | None:
    from zap.nodes.bringup.commands import driver_commands

    try:
        print(json.dumps(driver_commands(json.loads(arguments))))
    except ZapError as error:
        return str(error)
    return None


def _run(name: str) -> NoReturn:
    gc.disable()  # imports make many objects and no garbage
    import rclpy
    from rclpy.exceptions import NameValidationException, ParameterException
    from rclpy.signals import SignalHandlerOptions

    from zap.nodes.common.base import Spinner

    module = import_module(f"zap.nodes.{_MODULES.get(name, name)}")
    kind = getattr(module, f"{name.title().replace('_', '')}Node")
    gc.freeze()
    gc.enable()
    signals: SimpleQueue[int] = SimpleQueue()  # an `Event` can deadlock in a signal handler
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: signals.put(number))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = kind(name)
    except (ZapError, NameValidationException, ParameterException, RuntimeError) as error:
        rclpy.logging.get_logger(f"zap.{name}").fatal(str(error))
        rclpy.try_shutdown()
        os._exit(MISCONFIGURED)
    spinner, stopped = Spinner(node), False
    while spinner.is_alive() and not stopped:
        with suppress(Empty):
            stopped = bool(signals.get(timeout=0.5))
    node.close()
    spinner.close()
    # A thread may be deep in a computation, and moveit_py crashes when it is destroyed.
    os._exit(0 if stopped else 1)


if __name__ == "__main__":
    main()
