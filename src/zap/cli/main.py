"""The entry point. Subcommands import the library only when they run, so that help is instant."""

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from zap.cli import commands
from zap.errors import ZapError


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are small: more BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # part names may be in any script
    args = _parser().parse_args(argv)
    try:
        return int(args.run(args))
    except ZapError as error:
        print(f"zap: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("zap: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`; what is still buffered has nowhere to go
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="zap", description="Zero-shot robotic assembly planner.")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{name}")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser
