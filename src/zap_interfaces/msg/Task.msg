# A group to build: the product, or a subassembly of it.
string[] pieces     # parts, and subassemblies by the name of one member
Stance[] stances    # the promising ways to start, best first
Stance[] fallbacks  # one more for each other part that may be the base
string[] members    # of the piece to start from, if that is assembled already
