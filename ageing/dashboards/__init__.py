"""The ageing analysis as a run: its choices, steps, pages, exports and report section."""
