"""Running an installation: its processes, its database, backup and restore."""
