"""Logging in, the first administrator, and user management."""
