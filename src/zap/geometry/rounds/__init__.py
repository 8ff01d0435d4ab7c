"""The shafts and holes of a mesh: plain, threaded or knurled.

Thresholds here are odd numbers on purpose, so that no designer's round number sits on one.
"""

from zap.geometry.rounds.find import rounds_of
from zap.geometry.rounds.round import Round

__all__ = ["Round", "rounds_of"]
