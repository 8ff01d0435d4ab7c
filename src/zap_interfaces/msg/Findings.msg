# What is known about a job so far, for viewers.
string job_id
Sighting[] sightings
string dossiers   # the text of dossiers.json
Plan[<=1] plan    # once the search has ended
string error_msg  # if the job has ended without one
