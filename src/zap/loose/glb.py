"""An assembly as a GLB file, which is an ordinary source."""

import numpy as np
import trimesh

from zap.assembly.model import Assembly


def to_glb(assembly: Assembly) -> bytes:
    scene = trimesh.Scene(base_frame="/")  # no part has that name
    for part in assembly.parts:
        middle = part.mesh.vertices.mean(axis=0)  # GLB has single precision
        mesh = trimesh.Trimesh(part.mesh.vertices - middle, part.mesh.faces, process=False)
        if part.color:
            material = trimesh.visual.material.PBRMaterial(baseColorFactor=[*part.color, 1.0])
            mesh.visual = trimesh.visual.TextureVisuals(material=material)
        matrix = part.pose.matrix
        matrix[:3, 3] = part.pose.apply(np.array(middle))
        scene.add_geometry(mesh, part.name, part.name, transform=matrix)
    return bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=False))
