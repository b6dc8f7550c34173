"""Taking a run's comparisons away, and bringing scores for them."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from sigstudy.pages import posted
from sigstudy.results.export import Extras, download_name, log_export, zip_download
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.roles import Right
from verification.evaluation_forms import ScoresForm
from verification.views.common import find_evaluation, run_context


@study_view(Right.ANALYSE)
def own_scores(request: HttpRequest, access: Access, run_id: int) -> HttpResponse:
    evaluation = find_evaluation(access, run_id)
    context = run_context(request, evaluation)
    if evaluation.takes_scores:
        form = context["form"] = ScoresForm(posted(request), request.FILES or None, evaluation)
        if form.is_valid():
            from verification.own_scores import add_scores

            name, scores, is_distance = (
                form.cleaned_data[each] for each in ("name", "scores", "is_distance")
            )
            run = add_scores(evaluation, name, scores, is_distance, access.user)
            return redirect(f"{run.get_absolute_url()}?matcher={name}")
    return render(request, "verification/own_scores.html", context)


@study_view(Right.ANALYSE, locks=False)
@require_POST
def comparisons(request: HttpRequest, access: Access, run_id: int) -> HttpResponseBase:
    from verification.own_scores import write_comparisons

    evaluation, with_ink = find_evaluation(access, run_id), "ink" in request.POST and access.sees_ink
    if not evaluation.takes_scores:
        return redirect(evaluation.run)
    log_export([evaluation.run], access.user, f"comparisons of run {run_id}", Extras(ink=with_ink))
    name = download_name(access.study, f"comparisons-of-run-{run_id}.zip")
    return zip_download(partial(write_comparisons, evaluation, with_ink), name)
