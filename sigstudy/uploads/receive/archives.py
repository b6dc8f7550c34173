"""Zips kept in the database in chunks, so that any worker can unpack one without holding it in memory."""

import io
from typing import IO, Any

from sigstudy.uploads.models import Archive

CHUNK_BYTES = 2**20


def open_archive(archive: Archive) -> IO[bytes]:
    return io.BufferedReader(_ChunkedFile(archive), 2**16)


class _ChunkedFile(io.RawIOBase):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._position = 0
        self._index, self._chunk = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._archive.size)[whence]
        if position < 0:
            raise OSError("seek before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._archive.size:
            return 0
        index, start = divmod(self._position, CHUNK_BYTES)
        if index != self._index:
            self._index, self._chunk = index, bytes(self._archive.chunks.get(index=index).data)
        piece = self._chunk[start : start + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)
