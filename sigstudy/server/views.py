from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from sigstudy.accounts.access import site_admin_view
from sigstudy.server.backup import log_backup
from sigstudy.server.backup_folder import automatic_backups, delete_purged, others_backups
from sigstudy.server.backup_schedule import backup_is_coming, changed_since, last_failure, request_backup
from sigstudy.studies.access import current_user


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """For container health checks: 200 if the database answers."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", "text/plain")


@site_admin_view
def backups(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        request_backup()
        return redirect("server:backups")
    coming, made = backup_is_coming(), automatic_backups()  # in this order, so that one ending now is listed
    context = {
        "coming": coming,
        "backups": made,
        "behind": made and changed_since(made[0]),
        "others": others_backups(),
        "failure": last_failure(),
        "folder": settings.BACKUP_DIR,
        "beside_data": _is_beside_data(settings.BACKUP_DIR),
        "days": settings.BACKUP_DAYS,
    }
    return render(request, "server/backups.html", context)


@site_admin_view
@require_POST
def download_backup(request: HttpRequest) -> HttpResponseBase:
    delete_purged()
    for backup in automatic_backups():
        if backup.path.name == request.POST.get("name"):
            log_backup(current_user(request), "downloaded")
            return FileResponse(backup.path.open("rb"), as_attachment=True)
    messages.warning(request, "That backup has been replaced by a newer one.")
    return redirect("server:backups")


def _is_beside_data(folder: Path) -> bool:
    if not folder.is_dir():
        return folder == settings.DEFAULT_BACKUP_DIR
    return folder.stat().st_dev == settings.DATA_DIR.stat().st_dev
