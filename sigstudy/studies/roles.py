"""What each role in a study may do."""

from enum import StrEnum

from django.db import models


class Right(StrEnum):
    UPLOAD = "upload"  # add data, and see which subjects, sessions and files there are
    ANALYSE = "analyse"  # see, run and export analyses; exclude signatures
    MANAGE = "manage"  # edit and remove data, consent, members and settings; read the audit log
    INK = "ink"  # see drawn signatures, originals and stroke-level data; no role includes it


class Role(models.TextChoices):
    UPLOADER = "uploader"
    ANALYST = "analyst"
    ADMIN = "admin"


ROLE_RIGHTS: dict[str, set[Right]] = {
    Role.UPLOADER: {Right.UPLOAD},
    Role.ANALYST: {Right.UPLOAD, Right.ANALYSE},
    Role.ADMIN: {Right.UPLOAD, Right.ANALYSE, Right.MANAGE},
}
