"""Reading CAD files and folders of meshes."""

from zap.assembly.read.source import Reading, read, read_assembly, read_kit

__all__ = ["Reading", "read", "read_assembly", "read_kit"]
