"""The shafts and holes of a mesh: plain, threaded or knurled.

Thresholds here are odd numbers on purpose, so that no designer's round number sits on one.
"""

from weakref import WeakKeyDictionary

from zap.assembly.model import Mesh
from zap.geometry.features.facets import find_facets
from zap.geometry.rounds.belts import Outlines
from zap.geometry.rounds.cylinders import find_cylinders
from zap.geometry.rounds.round import Round

__all__ = ["Round", "rounds_of"]

_FEWEST_FACES = 14  # of an open tube with seven sides
_found: WeakKeyDictionary[Mesh, tuple[Round, ...]] = WeakKeyDictionary()


def rounds_of(mesh: Mesh) -> tuple[Round, ...]:
    """In the mesh's own frame, the widest first. Each mesh is measured once."""
    if mesh not in _found:
        rounds = _measure(mesh) if len(mesh.faces) >= _FEWEST_FACES else []
        _found[mesh] = tuple(sorted(rounds, key=lambda found: -found.radius))
    return _found[mesh]


def _measure(mesh: Mesh) -> list[Round]:
    return find_cylinders(Outlines.of(find_facets(mesh)))
