"""What a part offers to others: holes, shafts, pockets, tenons, slots and flat faces."""

from zap.geometry.features.feature import Feature
from zap.geometry.features.shape import Shape, measure

__all__ = ["Feature", "Shape", "measure"]
