"""What was understood of an upload, before anything enters the study."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from sigstudy.pages import paginate, posted, search, ticked
from sigstudy.pen import Signature
from sigstudy.pen.layouts import all_layouts
from sigstudy.pen.metadata.dates import ORDERS
from sigstudy.pen.roles import Role
from sigstudy.pen.text import CODE_PAGES
from sigstudy.pen.walking import natural_order
from sigstudy.studies.access import Access
from sigstudy.studies.models import Session
from sigstudy.uploads import states
from sigstudy.uploads.commit import steps as committing
from sigstudy.uploads.forms import AssignForm
from sigstudy.uploads.models import OMITTED, Origin, Status, Upload
from sigstudy.uploads.preview.corrections import TABLE_PREFIX, read_corrected
from sigstudy.uploads.preview.readings import count_read_otherwise, count_statuses
from sigstudy.uploads.preview.steps import assign, change_role
from sigstudy.uploads.preview.tasks import count_under_other_tasks, unclear_labels
from sigstudy.uploads.views.access import controls, sees_staged_ink, upload_view
from sigstudy.uploads.views.tasks import choices_for, task_rows

_SAMPLES = 4
_UNCHANGEABLE = (
    "Only recordings that could be read can be assigned. For other files, choose what to read them as.",
    "These are pictures, documents or damaged files, and can be nothing else.",
)
_TABLE_EFFECTS = ("new_subjects", "new_sessions", "edit_count")


def show(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    counts = count_statuses(upload)
    ready = upload.readings.filter(status=Status.READY)
    sessions = sorted(
        ready.values("subject", "session").annotate(
            files=Count("*"), forgeries=Count("pk", filter=Q(genuine=False)), sample=Min("pk")
        ),
        key=lambda each: natural_order(f"{each['subject']}/{each['session']}"),
    )
    page, tasks = paginate(request, sessions, 20), task_rows(upload)
    drawings = _drawings(access, upload, (row["sample"] for row in tasks))
    context = {
        "upload": upload,
        "controls": controls(access, upload),
        "counts": counts,
        "code_pages": CODE_PAGES,
        "date_orders": _date_orders(upload),
        "statuses": labelled(counts),
        "blocked": committing.open_questions(upload, counts),
        "changes_study": counts.get(Status.READY) or any(upload.tables.get(key) for key in _TABLE_EFFECTS),
        "subject_count": len({each["subject"] for each in sessions}),
        "varieties": _varieties(access, upload),
        "page": page,
        "sessions": _with_details(access, upload, list(page)),
        "tasks": [row | {"drawing": drawings.get(row["sample"])} for row in tasks],
        "unclear_labels": unclear_labels(upload),
        "under_other_tasks": count_under_other_tasks(upload),
        "errors": upload.readings.filter(status=Status.ERROR).order_by("pk")[:10],
        "omitted": upload.readings.filter(OMITTED).order_by("pk")[:10],
        "unassigned": upload.readings.filter(status=Status.UNASSIGNED).first(),
        "doubts": _doubts(upload),
        "filed_elsewhere": _filed_elsewhere(upload),
        "read_otherwise": count_read_otherwise(upload),
    }
    return render(request, "uploads/preview.html", context)


def _date_orders(upload: Upload) -> list[str]:
    """Those that the open question offers, or else those that were not chosen."""
    question, chosen = upload.tables.get("question"), upload.corrections.get("date_order")
    return [order for order in ORDERS if (f"the {order}" in question if question else order != chosen)]


def labelled(counts: dict[str, int]) -> list[tuple[Status, int]]:
    return [(status, counts[status]) for status in Status if counts.get(status)]


def _drawings(access: Access, upload: Upload, ids: Iterable[int]) -> dict[int, Signature | None]:
    if not sees_staged_ink(access, upload):
        return {}
    staged = upload.files.filter(pk__in=list(ids)).iterator(5)
    return {each.pk: read_corrected(upload, each).signature for each in staged}


def _varieties(access: Access, upload: Upload) -> list[dict[str, Any]]:
    """One for each way in which files were read, with its rates and a few drawings."""
    groups = (
        upload.readings.exclude(variety="")
        .exclude(status=Status.LEFT_OUT)
        .values("variety", "layout", "unit", "rate_source")
        .annotate(files=Count("*"), slowest=Min("rate_hz"), fastest=Max("rate_hz"), first=Min("pk"))
        .annotate(unmapped=Count("pk", filter=Q(status=Status.UNMAPPED)))
        .order_by("-files", "first")[:30]
    )
    varieties = []
    for group in groups:
        alike = upload.readings.filter(
            **{key: group[key] for key in ("variety", "layout", "unit", "rate_source")}
        )
        ids = sorted(alike.values_list("pk", flat=True)) if group["layout"] else []
        drawings = _drawings(access, upload, ids[:: len(ids) // _SAMPLES or 1][:_SAMPLES])
        varieties.append(
            dict(group)
            | {
                "label": all_layouts()[group["layout"]].label if group["layout"] else "",
                "example": upload.readings.get(pk=group["first"]),
                "drawings": list(drawings.values()),
                "has_columns": group["variety"].startswith(TABLE_PREFIX),
            }
        )
    return varieties


def _with_details(access: Access, upload: Upload, sessions: list[Any]) -> list[dict[str, Any]]:
    stored = Session.objects.filter(
        subject__study=access.study, subject__code__in={each["subject"] for each in sessions}
    )
    held = {
        (code, label): n
        for code, label, n in stored.values_list("subject__code", "label", Count("signatures"))
    }
    known = set(access.study.subjects.values_list("code", flat=True))
    drawings = _drawings(access, upload, (each["sample"] for each in sessions))
    return [
        each
        | {
            "genuine": each["files"] - each["forgeries"],
            "drawing": drawings.get(each["sample"]),
            "new_subject": each["subject"] not in known,
            "held": held.get((each["subject"], each["session"])),
        }
        for each in sessions
    ]


def _doubt_filters(upload: Upload) -> dict[str, Q]:
    here = upload.readings.filter(digest=OuterRef("digest"), status=Status.READY).exclude(
        subject=OuterRef("subject")
    )
    stored = upload.study.origins.filter(fingerprint=OuterRef("fingerprint"))
    return {
        "flagged": ~Q(flags=""),
        "misnamed": ~Q(note=""),
        "shared": Q(Exists(here))
        | Q(Exists(stored.exclude(signature__session__subject__code=OuterRef("subject")))),
    }


def _filed_elsewhere(upload: Upload) -> QuerySet[Upload]:
    """Earlier uploads that hold this one's signatures in another place. Sending them again moves nothing."""
    elsewhere = upload.study.origins.filter(fingerprint=OuterRef("fingerprint")).exclude(
        signature__session__subject__code=OuterRef("subject"), signature__session__label=OuterRef("session")
    )
    placed = upload.readings.filter(status__in=[Status.DUPLICATE, Status.READY]).exclude(session="")
    earlier = placed.annotate(earlier=Subquery(elsewhere.values("upload")[:1])).values("earlier")
    return upload.study.uploads.filter(pk__in=earlier).order_by("pk")[:5]


def _doubts(upload: Upload) -> dict[str, int]:
    counts = {name: Count("pk", filter=condition) for name, condition in _doubt_filters(upload).items()}
    return upload.readings.filter(status=Status.READY).aggregate(**counts)


@upload_view(changes=False)
def files(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    """A filtered list of the files, in which the ticked ones, or all of them, can be reassigned."""
    asked = {name: request.GET[name].replace("\0", "") for name in request.GET}
    shown = upload.readings.filter(**{name: asked[name] for name in ("subject", "session") if name in asked})
    if "task" in asked:
        shown = shown.exclude(layout="").filter(task=asked["task"])
    if doubt := _doubt_filters(upload).get(asked.get("show", "")):
        shown = shown.filter(doubt, status=Status.READY)
    elif asked.get("show"):
        shown = shown.filter(status=asked["show"])
    shown = search(request, shown, "name")
    editable = controls(access, upload) and upload.state == Upload.State.PREVIEW
    tasks = choices_for(upload)
    form = AssignForm(posted(request) if editable else None, tasks)
    if form.is_valid():
        chosen = ticked(request, shown, "files")
        role = form.cleaned_data["role"]
        if (
            changed := change_role(upload, chosen, Role(role), access.user)
            if role
            else assign(upload, chosen, **form.changes)
        ):
            messages.success(request, f"Files changed: {changed:,}.")
            return redirect(upload)
        form.add_error(None, _UNCHANGEABLE[bool(role)] if chosen.exists() else "Tick the files to change.")
    page = paginate(request, shown.order_by("pk"), 30)
    drawings = _drawings(access, upload, (each.pk for each in page if each.layout))
    stored = access.study.origins.filter(fingerprint__in=[each.fingerprint for each in page])
    firsts = stored.values("fingerprint").annotate(first=Min("pk")).values("first")
    copies = Origin.objects.filter(pk__in=firsts).select_related("signature__session__subject")
    by_ink = {each.fingerprint: each.signature for each in copies}
    context = {
        "upload": upload,
        "controls": controls(access, upload),
        "page": page,
        "files": [(each, drawings.get(each.pk), by_ink.get(each.fingerprint)) for each in page],
        "statuses": labelled(count_statuses(upload)),
        "has_tasks": len(tasks) > 1,
        "form": form if editable else None,
    }
    return render(request, "uploads/files.html", context)


@upload_view(changes=True)
@require_POST
def confirm(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    committing.confirm(upload, access.user)
    return redirect(upload)


@upload_view(changes=True)
@require_POST
def discard(request: HttpRequest, access: Access, upload: Upload) -> HttpResponse:
    with states.holding(upload, *Upload.UNCONFIRMED):
        states.discard(upload)
    messages.success(request, "The upload was discarded. Nothing of it entered the study.")
    return redirect("uploads:new", access.study.pk)
