"""The mates that the user has pinned in `assembly.yaml`."""

from collections.abc import Sequence

import numpy as np

from zap.assembly.read.settings import Pin
from zap.loose.ports import moved
from zap.loose.space import SearchSpace

PINNED = 100.0  # outweighs any difference in fit


class Pins:
    """Identical parts are interchangeable, so a pin is met by any two of the right kinds."""

    def __init__(self, space: SearchSpace, pins: Sequence[Pin]) -> None:
        self._space, self.all = space, tuple(pins)
        self._kinds = {name: k for k, piece in enumerate(space.pieces) for name in piece.names}
        self._meets: dict[tuple[Pin, int, int], bool] = {}

    def met(self, places: Sequence[int]) -> list[Pin]:
        return [pin for pin in self.all if self._is_met(pin, places)]

    def _is_met(self, pin: Pin, places: Sequence[int]) -> bool:
        parts, hosts = (
            [place for place in places if self._space.places[place].kind == self._kinds[name]]
            for name in (pin.part, pin.to)
        )
        return any(self._joins(pin, part, host) for part in parts for host in hosts if part != host)

    def _joins(self, pin: Pin, part: int, host: int) -> bool:
        space = self._space
        links = space.scored(part, host).links
        if not links or pin.at is None:
            return bool(links)
        if (pin, part, host) not in self._meets:
            piece = space.pieces[space.places[host].kind]
            point = moved(piece.frames[pin.to], np.array(pin.at))
            ports = piece.prisms + piece.slots
            nearest = min(ports, key=lambda port: port.distance(point))
            # The part must be at that feature, whichever of the two the links are measured on.
            seen = space.places[host].back @ space.places[min(part, host)].pose
            self._meets[pin, part, host] = any(nearest.lines_up(seen @ k.frame) for k in links)
        return self._meets[pin, part, host]
