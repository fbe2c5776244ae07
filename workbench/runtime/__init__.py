"""Running a plan: the step loop, the engine thread, and what they show of a job."""
