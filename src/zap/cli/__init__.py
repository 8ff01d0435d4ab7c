"""The `zap` command: one file per subcommand."""
