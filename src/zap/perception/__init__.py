"""From RGB-D frames to the names, poses and crops of the parts on the table."""
