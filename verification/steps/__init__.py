"""The stages of an evaluation, which workers run: planning, scoring and summarising."""
