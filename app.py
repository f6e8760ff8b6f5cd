"""The dashboard's entry point: `streamlit run app.py`."""

from mcidash.ui.router import route

route()
