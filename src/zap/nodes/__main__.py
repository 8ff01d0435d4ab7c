"""`zap_node NAME [--ros-args ...]` runs one node of the graph."""

import os
import signal
import sys
import threading
from importlib import import_module

from zap.errors import ZapError
from zap.nodes.graph import MISCONFIGURED, NODES, STOP_SIGNALS, environment


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until there is something to close
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    if name not in NODES:
        sys.exit(f"usage: zap_node {{{','.join(NODES)}}} [--ros-args ...]")
    os.environ.update(environment() | os.environ)
    os._exit(_run(name))  # without waiting for a thread that is deep in a computation


def _run(name: str) -> int:
    import rclpy
    from rclpy.exceptions import NameValidationException, ParameterException
    from rclpy.signals import SignalHandlerOptions

    from zap.nodes.base import Spinner

    kind = getattr(import_module(f"zap.nodes.{name}"), name.title().replace("_", ""))
    stop = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = kind(name)
    except (ZapError, NameValidationException, ParameterException, RuntimeError) as error:
        rclpy.logging.get_logger(f"zap.{name}").fatal(str(error))
        rclpy.try_shutdown()
        return MISCONFIGURED
    spinner = Spinner(node)
    while spinner.is_alive() and not stop.wait(0.5):
        pass
    node.close()
    spinner.close()
    return 0 if stop.is_set() else 1


if __name__ == "__main__":
    main()
