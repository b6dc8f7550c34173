"""A task is what was asked for: a signature, a spiral, a sentence. Pages import this, so it stays light."""

SIGNATURE = "signature"  # where nothing names a task
LONGEST_TASK = 64
