"""Rewriting the database, so that its files keep no trace of deleted rows.

While a long transaction such as a backup is in its way, a step raises `Busy` and keeps no write waiting.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import OperationalError, connection

_LONGEST_WAIT_MS = 400  # for a lock, behind which other writes queue
_LOCK_NOT_AVAILABLE = "55P03"
_OLDER_TRANSACTIONS = """
    SELECT txid_snapshot_xmin(txid_current_snapshot()) <= %(now)s OR EXISTS (
        SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND age(backend_xmin) >= age((%(now)s %% 4294967296)::text::xid))"""
_LONG_LOCKS = """
    SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE relation = %s::regclass AND datname = current_database() AND backend_type = 'client backend'
    AND xact_start < now() - interval '1 second'"""


class Busy(Exception):
    pass


def rewriting_steps() -> dict[str, Callable[[], object]]:
    """By name, in order."""
    if connection.vendor == "sqlite":
        # `secure_delete` is not enough: it misses the copies that splitting a page leaves.
        return {"log": _empty_log, "rewrite": partial(_run, "VACUUM"), "log again": _empty_log}
    tables = sorted(connection.introspection.django_table_names(only_existing=True))
    return {
        "wait": _outlast_transactions,  # whose rows a rewrite would keep
        **{f"rewrite {table}": partial(_rewrite_table, table) for table in tables},
        "wait again": _outlast_transactions,
        "statistics": partial(_run_unless_locked, "VACUUM FULL pg_statistic"),
    }


def database_bytes() -> int:
    if connection.vendor == "sqlite":
        return _run("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]
    return _run("SELECT pg_database_size(current_database())")[0][0]


def _empty_log() -> None:
    _, logged, copied = _run("PRAGMA wal_checkpoint(PASSIVE)")[0]  # which takes no lock
    if copied < logged:
        raise Busy
    usual = _run("PRAGMA busy_timeout")[0][0]
    with _setting(f"PRAGMA busy_timeout = {_LONGEST_WAIT_MS}", f"PRAGMA busy_timeout = {usual}"):
        if _run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise Busy


def _outlast_transactions() -> None:
    now = {"now": _run("SELECT txid_current()")[0][0]}
    deadline = time.monotonic() + 2
    while _run(_OLDER_TRANSACTIONS, now)[0][0]:
        if time.monotonic() > deadline:
            raise Busy
        time.sleep(0.05)


def _rewrite_table(table: str) -> None:
    """The planner's statistics quote values too. Those of an empty table go only if a column is retyped."""
    if not _run("SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = %s::regclass", [table])[0][
        0
    ]:
        # VACUUM would only warn.
        raise OperationalError(f"sigstudy's PostgreSQL role must own its tables, and does not own {table}.")
    if _run(_LONG_LOCKS, [table]):  # even to ask for the lock would hold others up
        raise Busy
    _run_unless_locked(f'VACUUM (FULL, ANALYZE) "{table}"')
    if not _run(f'SELECT 1 FROM "{table}" LIMIT 1'):
        for column, kind in _run(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = %s::regclass"
            " AND attname IN (SELECT attname FROM pg_stats WHERE tablename = %s)",
            [table, table],
        ):
            _run_unless_locked(f'ALTER TABLE "{table}" ALTER "{column}" TYPE {kind}')


def _run_unless_locked(sql: str) -> None:
    with _setting(f"SET lock_timeout = {_LONGEST_WAIT_MS}", "RESET lock_timeout"):
        try:
            _run(sql)
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", "") == _LOCK_NOT_AVAILABLE:
                raise Busy from error
            raise


@contextmanager
def _setting(change: str, change_back: str) -> Iterator[None]:
    _run(change)
    try:
        yield
    finally:
        _run(change_back)


def _run(sql: str, parameters: Any = None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []
