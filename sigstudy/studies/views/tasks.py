from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from sigstudy.pages import ids_in, paginate, posted, ticked
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import with_drawings
from sigstudy.studies.task_field import TaskForm
from sigstudy.studies.tasks import set_task, task_choices
from sigstudy.studies.views.signatures import listed_signatures


@study_view(Right.MANAGE)
def change(request: HttpRequest, access: Access) -> HttpResponse:
    """Of the ticked recordings, or of all that the Signatures list showed."""
    shown = listed_signatures(request, access)
    if "id" in request.GET:
        shown = shown.filter(pk__in=ids_in(request.GET.getlist("id")))
    form = TaskForm(posted(request), task_choices(access.study))
    if form.is_valid():
        chosen = ticked(request, shown)
        if chosen.exists():
            changed = set_task(access, chosen, form.cleaned_data["task"])
            messages.success(request, f"Recordings changed: {changed:,}.")
            return redirect("studies:signatures", access.study.pk)
        form.add_error(None, "Tick the recordings to change.")
    page = paginate(request, shown, 48)
    context = {"form": form, "page": page, "signatures": with_drawings(page, access.sees_ink)}
    return render(request, "studies/change_task.html", context)


urlpatterns = [path("signatures/task/", change, name="change_task")]
