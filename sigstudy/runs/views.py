import json

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.module_loading import import_string
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from sigstudy.pages import paginate
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.models import Run
from sigstudy.runs.rules import cancel_run, keep_run, retry_run
from sigstudy.runs.summary import summary_sections
from sigstudy.runs.workers import live_workers
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right


@study_view(Right.ANALYSE)
def run_list(request: HttpRequest, access: Access) -> HttpResponse:
    page = paginate(
        request, access.study.runs.select_related("requested_by").defer("summary").order_by("-pk")
    )
    return render(request, "runs/list.html", {"page": page, "workers": live_workers().count()})


@study_view(Right.ANALYSE)
def detail(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = get_object_or_404(access.study.runs, pk=run_id)
    context = {
        "run": run,
        "settings": json.dumps(run.settings, indent=2, ensure_ascii=False),
        "summary": [] if run.has_results else list(summary_sections(run.summary)),
    }
    return render(request, "runs/detail.html", context)


@study_view(Right.UPLOAD)
def progress(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = access.study.runs.filter(pk=run_id, state=Run.State.ACTIVE).first()
    return render(request, "runs/poll.html", {"run": run}) if run else HttpResponseClientRefresh()


@study_view(Right.UPLOAD)
@require_POST
def cancel(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = _controllable_run(access, run_id)
    cancel_run(run)
    return redirect(run)


@study_view(Right.UPLOAD)
@require_POST
def retry(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = _controllable_run(access, run_id)
    if check := RUN_KINDS[run.kind].resume_check:
        import_string(check)(access, run)
    return redirect(retry_run(run, access.user))


@study_view(Right.ANALYSE)
@require_POST
def keep(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    run = get_object_or_404(access.study.runs, pk=run_id, automatic=True)
    keep_run(run)
    run.refresh_from_db()
    return render(request, "runs/keep.html", {"run": run, "too_late": bool(run.stripped)})


def _controllable_run(access: Access, run_id: int) -> Run:
    run = get_object_or_404(access.study.runs, pk=run_id)
    access.require(run.right_to_control(access.user))
    return run
