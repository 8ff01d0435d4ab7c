"""IDA, and the proposers that need no model."""
