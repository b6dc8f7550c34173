import os


def worker_count() -> int:
    """How many processes compute side by side. Capped, because each takes a few hundred megabytes."""
    return int(os.environ.get("SIGSTUDY_WORKERS") or min(os.cpu_count() or 1, 8))
