"""The export for sharing: the same tables, without what could lead back to a person."""
