import streamlit as st

from mcidash.cohort.cohort import SIMULATED_NOTE
from mcidash.ui import router, teach

# On one line, so that a lesson fits a projector's screen.
with st.container(horizontal=True, vertical_alignment="center"):
    router.begin("Teach", f"Five short lessons, worked out live. :orange-badge[{SIMULATED_NOTE}]")
teach.give(teach.choose())
