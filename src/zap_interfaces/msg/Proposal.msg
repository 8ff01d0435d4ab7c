# A part, and why it deserves its place in a ranking.
string part
string reason
