"""The work cell: table, robot base, fixture, parts area and cameras."""
