from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin

from sigstudy.runs.storage import JustStripped


class FollowSuccessor(MiddlewareMixin):
    """A page whose run gave up its results while it was being drawn is asked for again."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        again = isinstance(exception, JustStripped) and request.method == "GET"
        return HttpResponseRedirect(request.get_full_path()) if again else None
