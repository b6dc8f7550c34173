from sigstudy.studies.models import Subject
from verification.models import Alignments


def erase_scores(subject: Subject) -> None:
    """The subject was an impostor in other subjects' scores and alignments too.

    Every run that read their signatures is already marked as erased, so what no other run uses must go.
    """
    subject.study.score_sets.exclude(runs__erased=False).only("pk").delete()
    Alignments.objects.filter(subject__study=subject.study).delete()
