"""Kombu's filesystem transport, made safe against a writer that is killed or runs out of disk."""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Kombu's routing table is a file that can be torn too. With one queue, it can stay in memory.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: dict[str, Any], **options: Any) -> None:
        """Writes, then renames: a worker dies on a half-written message."""
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str) -> dict[str, Any]:
        """Whoever unlinks a message owns it."""
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            with suppress(OSError, ValueError):
                text = path.read_text()
                path.unlink()
                return dict(loads(text))
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
