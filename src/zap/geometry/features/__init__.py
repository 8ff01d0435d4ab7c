"""What a part offers to others: holes, shafts, pockets, tenons, slots and flat faces.

Thresholds in this package are odd numbers, such as 0.0137, on purpose. Designers choose round ones,
and a shape that sat exactly on a threshold would be measured differently whenever it was moved.
"""

from zap.geometry.features.feature import Feature
from zap.geometry.features.shape import Shape, measure

__all__ = ["Feature", "Shape", "measure"]
