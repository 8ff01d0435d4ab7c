"""Work out the assembled poses of loose parts. Poses are 4 × 4 matrices in this package."""
