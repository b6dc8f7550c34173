"""Ageing statistics on a table of per-signature summaries. `analysis.analyse` runs them all."""
