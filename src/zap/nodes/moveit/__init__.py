"""The executor's back end for the drivers, and what MoveIt is told of the cell."""
