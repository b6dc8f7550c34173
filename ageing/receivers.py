from django.dispatch import receiver

from ageing.models import Fit
from sigstudy.studies import signals
from sigstudy.studies.models import Study


@receiver(signals.ink_replaced)
def drop_fits(sender: Study, ids: list[int], **_: object) -> None:
    Fit.objects.filter(signature__in=ids).delete()
