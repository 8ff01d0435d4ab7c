"""Reading CAD files and folders of meshes."""

from zap.assembly.read.source import read_assembly

__all__ = ["read_assembly"]
