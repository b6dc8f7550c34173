"""The tasks in a preview: showing them, renaming one, and saying what unclear labels mean."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from sigstudy.pages import form_page, posted
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from sigstudy.studies.task_field import TaskForm
from sigstudy.studies.tasks import count_by_task, task_choices, tasks_of, worth_showing
from sigstudy.uploads.models import Status, Upload
from sigstudy.uploads.preview.steps import correct, rename_task
from sigstudy.uploads.preview.task_names import forget_task_names
from sigstudy.uploads.views.access import upload_view

_MOST_SHOWN = 30


def task_rows(upload: Upload) -> list[dict[str, Any]]:
    """Those of the new recordings; none if they and the study's are all signatures."""
    ready, known = upload.readings.filter(status=Status.READY), tasks_of(upload.study)
    found = count_by_task(ready)
    if not worth_showing(found | known):
        return []
    details = ready.values("task").annotate(subjects=Count("subject", distinct=True), sample=Min("pk"))
    rows: dict[str, dict[str, Any]] = {row["task"]: dict(row) for row in details}
    return [
        rows[task] | {"files": files, "new": bool(known) and task not in known}
        for task, files in list(found.items())[:_MOST_SHOWN]
    ]


def choices_for(upload: Upload) -> list[str]:
    return task_choices(upload.study, *count_by_task(upload.readings.exclude(layout="")))


@upload_view(changes=True)
def rename(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    old = request.GET.get("task", "").replace("\0", "")
    readings = upload.readings.exclude(layout="").filter(task=old)
    if not (count := readings.count()):
        return redirect(upload)
    form = TaskForm(posted(request), choices_for(upload))
    if form.is_valid():
        changed = rename_task(upload, old, form.cleaned_data["task"])
        messages.success(request, f"Files changed: {changed:,}.")
        return redirect(upload)
    text = f"This applies to its files in this upload: {count:,}."
    return form_page(request, form, f"Rename the task {old}", text=text, back=upload.get_absolute_url())


@upload_view(changes=True)
@require_POST
def labels(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    if (meaning := request.POST.get("labels")) in ("tasks", "repeats"):
        correct(upload, access.user, labels=meaning)
    return redirect(upload)


@study_view(Right.MANAGE)
@require_POST
def forget_name(request: HttpRequest, access: Access) -> HttpResponse:
    forget_task_names(access.study, keep=lambda label: label != request.POST.get("label"))
    return redirect("uploads:new", access.study.pk)


urlpatterns = [
    path("task-names/forget/", forget_name, name="forget_task_name"),
    path("<int:upload_id>/task/", rename, name="rename_task"),
    path("<int:upload_id>/labels/", labels, name="labels"),
]
