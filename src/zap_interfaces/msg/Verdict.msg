# The verifier's answer on one candidate. It has passed if there is no rejection.
string candidate
Step[<=1] step  # for a pass, unless the candidate is the base
Rejection[<=1] rejection
Assumption[] joints  # for a draft's base: what the draft takes for granted
