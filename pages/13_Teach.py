from mcidash.cohort.cohort import SIMULATED_NOTE
from mcidash.ui import router, teach

router.begin("Teach", f"Five short lessons, worked out live. :orange-badge[{SIMULATED_NOTE}]")
teach.give(teach.choose())
