"""Features, contacts and swept motion."""
