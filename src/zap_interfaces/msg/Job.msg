# All that the nodes need for one goal, sent once. Their services then name it by its id.
string id
Assembly assembly
string options     # JSON: the goal's options, with the defaults filled in
string cell        # JSON: the cell, with the keys of its file
float64 time_left  # seconds
bool provisional   # a model may add to the assembly: the job is then sent again, under the same id
