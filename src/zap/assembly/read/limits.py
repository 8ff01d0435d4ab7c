"""How much input is accepted. Each limit is far above real use."""

from typing import NamedTuple

from zap.errors import InputError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise InputError(f"over the limit of {self.most:,} {self.what}")


PARTS = Limit(5_000, "parts")
NODES = Limit(30_000, "nodes in the tree")
NESTING = Limit(64, "levels of nesting")
TRIANGLES = Limit(20_000_000, "triangles")
FILE_BYTES = Limit(1_500_000_000, "bytes in a file")
UNPACKED_BYTES = Limit(1_000_000_000, "bytes in an unpacked archive")
EXPANSION = Limit(200, "times an archive's size when unpacked")
LIKELY_SIZE = 20.0  # metres: a larger product needs the user's word on its units
READ_SECONDS = 600.0
