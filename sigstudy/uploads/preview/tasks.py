"""Which task each staged recording is of."""

from sigstudy.uploads.models import Upload


def task_questions(upload: Upload) -> list[str]:
    """Open ones, each with the option that answers it."""
    return []
