"""Ways out of the assembly, what blocks them, and whether any order is left."""
