"""The `zap` command."""
