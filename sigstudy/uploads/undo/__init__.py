"""Mistakes are taken back: an upload is undone, signatures are moved, and removed subjects are forgotten."""
