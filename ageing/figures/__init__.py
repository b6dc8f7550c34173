"""The ageing charts, as plain Plotly dictionaries."""
