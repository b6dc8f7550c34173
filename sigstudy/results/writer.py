"""The one writer of results, for a study's export and for the commands. Needs no Django."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from sigstudy.results.tables import SYNTHETIC, Table, TextFile, write_csv

Files = Iterable[Table | TextFile]

_CODEBOOK = "codebook.csv"


def write_files(files: Files, create_file: Callable[[str], TextIO], synthetic: bool) -> list[str]:
    """Streams each file, and then their codebook, through `create_file`. Returns their names."""
    codebook = []
    for file in files:
        codebook.append((file.file, "", "", file.description))
        with create_file(file.file) as stream:
            if isinstance(file, TextFile):
                stream.writelines(line.rstrip("\n") + "\n" for line in file.lines)
            else:
                table = marked(file, synthetic)
                write_csv(stream, [column.name for column in table.columns], table.rows)
                codebook += [(table.file, each.name, each.unit, each.description) for each in table.columns]
    with create_file(_CODEBOOK) as stream:
        write_csv(stream, ("file", "column", "unit", "description"), codebook)
    return [*dict.fromkeys(row[0] for row in codebook), _CODEBOOK]


def write_folder(files: Files, out: Path, synthetic: bool) -> list[str]:
    """Earlier results in `out` are replaced only by complete new ones."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=out) as drafts:

        def create_file(name: str) -> TextIO:
            return Path(drafts, name).open("w", encoding="utf-8", newline="")

        names = write_files(files, create_file, synthetic)
        for name in names:
            Path(drafts, name).replace(out / name)
    return names


def marked(table: Table, synthetic: bool) -> Table:
    """With a column that says so, if its data is synthetic."""
    if not synthetic or any(column.name == SYNTHETIC.name for column in table.columns):
        return table
    return replace(table, columns=[*table.columns, SYNTHETIC], rows=((*row, True) for row in table.rows))
