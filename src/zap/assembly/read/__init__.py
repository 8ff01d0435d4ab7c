"""Reading CAD files and folders of meshes."""

from zap.assembly.read.source import read_assembly, read_kit

__all__ = ["read_assembly", "read_kit"]
