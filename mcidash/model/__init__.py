"""One pipeline fitted on a whole cohort, to score new subjects with."""
