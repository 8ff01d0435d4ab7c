"""The checks of `zap doctor`."""
