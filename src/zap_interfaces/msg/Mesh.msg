# Triangles with shared vertices and outward normals.
float64[] vertices  # x, y, z of each, in metres
uint32[] faces      # three indices for each triangle
