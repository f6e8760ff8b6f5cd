"""Results as Plotly figures and readable tables."""
