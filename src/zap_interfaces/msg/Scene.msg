# The cell as the executor knows it.
Solid[] solids     # all that stands on the table, in the cell frame
Solid[<=1] held    # in the gripper's frame
string[] touching  # what the held part may touch, and nothing else may
float64 gap        # between the fingers, in metres
