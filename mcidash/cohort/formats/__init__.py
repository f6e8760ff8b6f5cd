"""One module for each kind of table file. `cohort.read` chooses among them."""
