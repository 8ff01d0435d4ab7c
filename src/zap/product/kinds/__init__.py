"""Recognises screws, nuts and other standard parts by their shape, and labels every part."""

from zap.product.kinds.recognise import recognised, standard_part
from zap.product.kinds.standard import StandardPart

__all__ = ["StandardPart", "recognised", "standard_part"]
