"""`zap bench`: many assemblies, and the paper's table of success rates."""
