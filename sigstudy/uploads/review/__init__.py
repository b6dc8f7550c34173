"""A second look at recordings in the study: those that are flagged, and those that are read otherwise now."""
