from collections import Counter
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from sigstudy.pages import paginate, posted, search, ticked
from sigstudy.pen import ReadError, Signature
from sigstudy.runs.models import Run
from sigstudy.studies.access import Access, study_view
from sigstudy.studies.editing import set_exclusion
from sigstudy.studies.models import FLAGGED, READ_OTHERWISE, StoredSignature
from sigstudy.studies.roles import Right
from sigstudy.studies.signatures import load_signatures
from sigstudy.uploads.review import deciding, rereading
from sigstudy.uploads.review.comparing import likenesses
from sigstudy.uploads.review.forms import DecisionForm
from sigstudy.uploads.states import UploadError
from sigstudy.uploads.undo.move import Unconfirmed

_PER_PAGE = 25
_DONE = {"keep": "kept", "flag": "flagged again", "exclude": "excluded", "refile": "refiled"}


def _listed(signatures: QuerySet[StoredSignature], *first: str) -> QuerySet[StoredSignature]:
    return signatures.select_related("session__subject", "origin").order_by(
        *first, "session__subject", "session", "number", "pk"
    )


@study_view(Right.UPLOAD)
def flagged(request: HttpRequest, access: Access) -> HttpResponse:
    """`?flag=` narrows the list to one flag, or shows those that were kept."""
    theirs = access.study.signatures.filter(session__subject__withdrawn_at=None, origin__isnull=False)
    waiting, kept = theirs.filter(FLAGGED), theirs.filter(origin__kept_flags__gt="", excluded_reason="")
    counts = Counter(name for each in waiting.only("study", "flags").iterator() for name in each.flag_names)
    flag = request.GET.get("flag", "")
    shown = (
        kept if flag == "kept" else waiting.filter(flags__contains=f"{flag}:") if flag.isalpha() else waiting
    )
    # By flag, which puts the unusual ones first.
    shown = _listed(search(request, shown, "file", "session__subject__code"), "-flags")
    form, work = DecisionForm(posted(request)), list[str]()
    if request.method == "POST":
        access.require(Right.MANAGE if request.POST.get("action") == "refile" else Right.ANALYSE)
    if form.is_valid():
        chosen = list(ticked(request, shown))
        try:
            if chosen:
                _decide(access, chosen, **form.cleaned_data)
                messages.success(
                    request, f"Recordings {_DONE[form.cleaned_data['action']]}: {len(chosen):,}."
                )
                return redirect(request.get_full_path())
            form.add_error(None, "Tick the recordings first.")
        except Unconfirmed as question:
            form.ask(question.about, str(question))
            work = list(question.work)
        except UploadError as error:
            form.add_error(None, str(error))
    page = paginate(request, shown, _PER_PAGE)
    context = {
        "page": page,
        "rows": _with_likenesses(access, list(page)),
        "counts": sorted(counts.items()),
        "waiting": waiting.count(),
        "kept": kept.count(),
        "flag": flag,
        "form": form,
        "work": work,
        "ticked": request.POST.getlist("ticked"),
    }
    return render(request, "uploads/flagged.html", context)


def _decide(
    access: Access,
    chosen: list[StoredSignature],
    action: str,
    reason: str,
    subject: str,
    session: str,
    kind: bool | None,
    **confirmed: bool,
) -> None:
    if action == "refile":
        deciding.refile(access, chosen, subject, session, kind, **confirmed)
    elif action == "exclude":
        set_exclusion(access, chosen, reason)
    else:
        deciding.keep(access, chosen, kept=action == "keep")


def _with_likenesses(access: Access, signatures: list[StoredSignature]) -> list[dict[str, Any]]:
    alike = likenesses(access.study, signatures)
    ids = {pk for own, each in alike.items() for pk in (own, *each.usual, each.rival, *each.copies) if pk}
    drawings = load_signatures(ids) if access.sees_ink else {}
    stored = access.study.signatures.select_related("session__subject").in_bulk(ids)
    return [
        {
            "signature": each,
            "drawing": drawings.get(each.pk),
            "usual": [(stored[pk], drawings.get(pk)) for pk in alike[each.pk].usual],
            "copies": [stored[pk] for pk in alike[each.pk].copies],
            "rival": (stored[pk], drawings.get(pk)) if (pk := alike[each.pk].rival) else None,
        }
        for each in signatures
    ]


@study_view(Right.UPLOAD)
def reread(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    waiting, left = study.signatures.filter(READ_OTHERWISE), study.signatures.filter(origin__declined__gt="")
    shown = left if "left" in request.GET else waiting
    runs = list(study.runs.filter(kind__in=[rereading.CHECK, rereading.REREAD]).exclude(state=Run.State.DONE))
    if request.method == "POST":
        access.require(Right.MANAGE)
        if not (chosen := ticked(request, shown)).exists():
            messages.error(request, "Tick the recordings first.")
        elif request.POST.get("action") == "leave":
            messages.success(
                request, f"Recordings left as they are: {rereading.leave_as_read(access, chosen):,}."
            )
        else:
            rereading.reread(access, chosen)
        return redirect(request.path)
    page = paginate(request, _listed(shown).prefetch_related("ink"), _PER_PAGE)
    rows = [(each, *(_both_readings(access, each) if access.sees_ink else (None, None))) for each in page]
    context = {
        "page": page,
        "rows": rows,
        "runs": runs,
        "busy": any(run.state == Run.State.ACTIVE or run.kind == rereading.CHECK for run in runs),
        "waiting": waiting.count(),
        "left": left.count(),
    }
    return render(request, "uploads/reread.html", context)


def _both_readings(access: Access, signature: StoredSignature) -> tuple[Signature, Signature | None]:
    with suppress(ReadError):  # the readers have changed again, and a new check is under way
        return signature.ink.load(), rereading.read_again(access.study, signature)[0]
    return signature.ink.load(), None
