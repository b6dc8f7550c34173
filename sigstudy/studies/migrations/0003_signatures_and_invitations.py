"""Fills in what 0.1.0 did not record, from the stored ink and the audit log."""

import json
import zlib
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import Q

from sigstudy.studies.migrations._forwards import convert


def mark_synthetic(apps: Any) -> None:
    for study in apps.get_model("studies", "Study").objects.filter(synthetic=True):
        inks = apps.get_model("studies", "Ink").objects.filter(signature__study=study)
        ids = [pk for pk, points in inks.values_list("pk", "points").iterator(200) if _is_synthetic(points)]
        for start in range(0, len(ids), 500):
            study.signatures.filter(pk__in=ids[start : start + 500]).update(synthetic=True)
        study.synthetic = bool(ids)
        study.save()


def _is_synthetic(points: bytes) -> bool:
    header = zlib.decompressobj().decompress(points, 4000).partition(b"\n")[0]
    return json.loads(header)["recording"]["synthetic"]


def find_inviters(apps: Any) -> None:
    """A link was made, and logged, seven days before it expires."""
    for invitation in apps.get_model("studies", "Invitation").objects.all():
        made = invitation.link_expires_at - timedelta(days=7)
        entry = (
            invitation.study.audit_entries.filter(action="invitation made", at__gte=made)
            .order_by("at")
            .first()
        )
        invitation.invited_by = (
            apps.get_model("auth", "User").objects.filter(username=entry and entry.actor).first()
        )
        invitation.save()


def link_audit_entries(apps: Any) -> None:
    entries = apps.get_model("studies", "AuditEntry").objects
    of_signatures = Q(
        action__in=["signature excluded", "signature included", "signature edited", "original downloaded"]
    )
    for entry in entries.filter(of_signatures):
        named = entry.study.signatures.filter(file=entry.detail.partition(": ")[0])
        entry.signature = named.filter(session__subject=entry.subject).first() or (
            named[0] if len(named) == 1 else None
        )
        entry.subject = entry.signature.session.subject if entry.signature else entry.subject
        entry.save()
    # Undo and move used to leave these behind when they removed a subject.
    of_records = of_signatures | Q(action__regex=r"^(subject|session|signature) (created|edited|removed)$")
    entries.filter(of_records, subject=None).update(detail="(concerned data that has been removed)")


class Migration(migrations.Migration):
    dependencies = [("studies", "0002_order_and_origins")]

    operations = [convert(mark_synthetic), convert(find_inviters), convert(link_audit_entries)]
