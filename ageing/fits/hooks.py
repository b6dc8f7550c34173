"""Where fits plug into the shared pages and the export."""


def register() -> None:
    pass
