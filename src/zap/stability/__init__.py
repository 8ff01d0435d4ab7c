"""Whether the work stands, and which parts must be held."""
