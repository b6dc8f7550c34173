from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin

from sigstudy.studies.models import Study


class FollowSuccessor(MiddlewareMixin):
    """A page that failed while a run gave up its results may have been reading them, and is reloaded."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if request.method == "GET" and (access := getattr(request, "access", None)):
            study = access.study
            if Study.objects.filter(pk=study.pk, strippings__gt=study.strippings).exists():
                return HttpResponseRedirect(request.get_full_path())
        return None
