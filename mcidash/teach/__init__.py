"""Small experiments on simulated cohorts, each quick enough to follow a slider."""
