"""STL, OBJ and PLY files, each of which is one part without units."""

from pathlib import Path

from zap.assembly.read.tree import Document, Node, solid


def read_mesh(path: Path) -> Document:
    import trimesh

    mesh = trimesh.load_mesh(path, process=False, skip_materials=True)
    return Document(Node(path.stem, mesh=solid([(mesh.vertices, mesh.faces)])))
