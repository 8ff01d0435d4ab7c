# A rule on the order. A pattern is a name, a subassembly, a glob, kind:KIND or label:LABEL.
string kind      # before, right_after, first, last, direction, subassembly or done
string[] parts   # patterns
string[] others  # those that parts go in before, or right after
bool touching    # each of parts is bound only to those others that it touches
geometry_msgs/Vector3[<=1] direction  # in which parts travel as they go in
bool soft        # if it cannot be kept, it is dropped, and plan.notes says why
string text      # how it is shown; by default it is put into words
