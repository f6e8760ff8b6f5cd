"""Files to a Cohort: reading, column roles, checks and simulation."""
