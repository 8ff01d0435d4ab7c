# Steps as a person reads them.
string title
uint32[] steps  # consecutive indices in the plan's steps
string caution
