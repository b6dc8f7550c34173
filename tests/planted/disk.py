"""All that the data folder holds, in a form that can be searched for text."""

import io
import subprocess
import sys
import zipfile
import zlib

from django.conf import settings
from django.db import connection

_CAT = "import pathlib, sys; sys.stdout.buffer.writelines(pathlib.Path(p).read_bytes() for p in sys.argv[1:])"


def stored_texts():
    """By place: the raw bytes of the files, and each table's blobs unpacked."""
    paths = [path for path in settings.DATA_DIR.rglob("*") if path.is_file()]
    # In another process, because closing a file drops the locks that SQLite holds on it in this one.
    raw = subprocess.run([sys.executable, "-Sc", _CAT, *paths], capture_output=True, check=True).stdout
    places = {"the files' raw bytes": raw, "the files' names": " ".join(map(str, paths)).encode()}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cells = [cell for row in cursor.execute(f'SELECT * FROM "{table}"').fetchall() for cell in row]
            places[table] = b"\n".join(
                _unpacked(cell) if isinstance(cell, bytes) else str(cell).encode() for cell in cells
            )
    # Without its zero bytes, ASCII in UTF-16 or UTF-32 is ASCII.
    return {place: data.replace(b"\0", b"").lower().decode("latin-1") for place, data in places.items()}


def _unpacked(blob):
    if zipfile.is_zipfile(io.BytesIO(blob)):
        archive = zipfile.ZipFile(io.BytesIO(blob))
        return b"\n".join(name.encode() + _unpacked(archive.read(name)) for name in archive.namelist())
    try:
        return _unpacked(zlib.decompress(blob, 32 + zlib.MAX_WBITS))  # zlib or gzip
    except zlib.error:
        return blob
