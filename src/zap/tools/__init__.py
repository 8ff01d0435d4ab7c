"""The tool of each fastening, and whether it has room. docs/tools.md lists them."""
