"""A job that loads nothing, and ends when a file named `end` appears in its folder."""

import sys
import time
from pathlib import Path

while not Path(sys.argv[1], "end").exists():
    time.sleep(0.02)
