"""Our own products: three printable kits that one arm can build, and one with bought parts."""

from importlib import import_module

from zap.assembly.model import Assembly
from zap.assembly.userfile import suggest
from zap.errors import InputError

KITS = ("lamp", "stool", "car")
NAMES = (*KITS, "turntable")


def example(name: str) -> Assembly:
    if name not in NAMES:
        raise InputError(f"there is no example {name!r}. {suggest(name, NAMES)}")
    assembly: Assembly = import_module(f"{__name__}.{name}").build()
    return assembly
