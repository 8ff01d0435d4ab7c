# What the search cost.
float64 seconds
uint32 verifier_calls
uint32 backtracks
