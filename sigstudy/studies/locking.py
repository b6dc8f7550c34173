from sigstudy.studies.models import Study


def lock_study(study_id: int) -> Study:
    """The study as it now stands; other writers to it wait until this transaction ends.

    SQLite has one writer at a time anyway. This gives PostgreSQL the same order within a study.
    """
    return Study.objects.select_for_update(no_key=True).get(pk=study_id)
