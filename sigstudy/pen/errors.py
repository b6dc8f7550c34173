"""What goes wrong in reading. Callers need only catch ReadError."""


class ReadError(ValueError):
    """A file was refused. The message gives its name, the line where there is one, and the cause."""

    def __init__(self, cause: str, line: int | None = None, name: str = "") -> None:
        super().__init__(cause)
        self.cause, self.line, self.name = cause, line, name

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.name, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause


class UnknownColumns(ReadError):
    """A table of numbers that can be read once someone says which column is which."""

    headings: tuple[str, ...] = ()
    first_rows: tuple[tuple[str, ...], ...] = ()


class LeftOut(ReadError):
    """A file or recording that is rightly not taken: a copy, a test that was begun again, or as was asked."""


class LimitExceeded(ReadError):
    """A whole upload is past a limit, as opposed to one of its files."""


def first_few(names: list[str], most: int = 10) -> str:
    """For a message."""
    return ", ".join(names[:most]) + ", …" * (len(names) > most)


INCOMPLETE = 3  # the exit status of a command that finished, but not with all of its input


def describe_losses(files: int, rows: int) -> str:
    """What such a command ends with, so that a script does not go on with part of the data."""
    lost = [
        f"{count:,} {noun}{'s' * (count > 1)}"
        for count, noun in ((files, "file"), (rows, "table row"))
        if count
    ]
    return f"Left out, as listed above: {' and '.join(lost)}."
