from contextlib import suppress


def bytes_on_disk(installation):
    """The data folder, and all of PostgreSQL's files of this database, read through the server."""
    files = []
    for path in installation.data.rglob("*"):
        with suppress(OSError):  # a folder, or a file that has just gone
            files.append(path.read_bytes())
    if installation.database_url:
        installation.query("CHECKPOINT")
        files += [
            data or b""
            for (data,) in installation.query(
                "SELECT pg_read_binary_file(folder || pg_ls_dir(folder), 0, 100000000, true) FROM (SELECT"
                " 'base/' || oid || '/' AS folder FROM pg_database WHERE datname = current_database()) AS d"
            )
        ]
    return b"".join(files)
