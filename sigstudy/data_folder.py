"""The private folder that holds the secret key and, by default, the database and the message queue."""

import secrets
from pathlib import Path

from filelock import FileLock


def create(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("queue", "tmp"):
        (folder / name).mkdir(mode=0o700, exist_ok=True)


def secret_key(folder: Path) -> str:
    """This installation's key, generated on first use."""
    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock", mode=0o600):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
