"""Stored sigma-lognormal fits: making them, their settings, the inspector and their exports."""
