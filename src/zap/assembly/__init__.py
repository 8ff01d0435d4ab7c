"""Parts, poses and units; reading CAD and meshes; the plan and its folder."""
