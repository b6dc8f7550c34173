"""Deciding a questioned signature: its references, its threshold and the verdict."""
