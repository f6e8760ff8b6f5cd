"""Write the demo tables again: `python data_demo/write.py`."""

from mcidash.api import simulate_cohort, simulate_modalities
from mcidash.cohort.demos import DEMOS

for demo in DEMOS:
    if demo.auxiliary:
        table, imaging = simulate_modalities(**demo.recipe)
        imaging.to_csv(demo.path.with_name(demo.auxiliary), index=False, lineterminator="\n")
    else:
        table = simulate_cohort(**demo.recipe)
    table.to_csv(demo.path, index=False, lineterminator="\n")
