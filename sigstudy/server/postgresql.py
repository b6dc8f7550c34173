"""PostgreSQL is made to accept whatever SQLite does, so that any backup restores on either."""

import re
from collections.abc import Iterable
from typing import Any

import psycopg
from django.db import connection, models
from psycopg.abc import Buffer
from psycopg.types.json import JsonbDumper
from psycopg.types.string import StrDumperUnknown

# Each escape in JSON. Those in the group stand for a NUL, or for half of a character.
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(\\u0000|\\ud[89a-f]..)|\\.")
_NARROW_COLUMNS = """
    SELECT table_name, column_name, data_type FROM information_schema.columns
    WHERE table_schema = current_schema()
    AND (data_type IN ('smallint', 'integer') OR character_maximum_length IS NOT NULL)"""


class _Text(StrDumperUnknown):
    def dump(self, text: str) -> Buffer | None:
        return super().dump(text.replace("\0", "\ufffd"))


class _Json(JsonbDumper):
    def dump(self, value: Any) -> bytes:
        data = bytes(super().dump(value) or b"")
        if b"\\u0000" not in data and b"\\ud" not in data:
            return data
        return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)


def replace_unstorable_characters(opened: psycopg.Connection) -> None:
    """By the replacement character. A damaged file can hold them, and messages quote files."""
    opened.adapters.register_dumper(str, _Text)
    opened.adapters.register_dumper(psycopg.types.json.Jsonb, _Json)


def widen_columns(tables: Iterable[type[models.Model]]) -> None:
    """SQLite limits no text's length, and gives each integer 64 bits. Forms and readers set the limits."""
    values = {
        (table._meta.db_table, field.column)
        for table in tables
        for field in table._meta.concrete_fields
        if not (field.is_relation or field.primary_key)
    }
    with connection.cursor() as cursor:
        for table, column, narrow in cursor.execute(_NARROW_COLUMNS).fetchall():
            if (table, column) in values:
                wide = "varchar" if narrow == "character varying" else "bigint"
                cursor.execute(f'ALTER TABLE "{table}" ALTER "{column}" TYPE {wide}')
