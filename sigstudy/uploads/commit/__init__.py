"""A confirmed upload enters the study."""
