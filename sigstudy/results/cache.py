"""Pages are drawn from a run's tables, and kept only for as long as the code that drew them."""

import hashlib
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from django.apps import apps
from django.db import OperationalError, transaction

from sigstudy.runs.models import CachedPage, Run
from sigstudy.runs.storage import compact_json
from sigstudy.server.database import is_own_app
from sigstudy.studies.locking import lock_study

Page = TypeVar("Page")


def cached(run: Run, name: str, draw: Callable[[], Page]) -> Page:
    """What `draw` returns, as it comes back from JSON. Workers call this first, so that no visit waits."""
    stored = run.pages.filter(name=name, code=_code_digest()).values_list("data", flat=True).first()
    if stored is not None:
        return json.loads(zlib.decompress(stored))
    text = compact_json(draw())
    with suppress(OperationalError), transaction.atomic():  # a busy database only costs the next visit time
        lock_study(run.study_id)
        if Run.objects.filter(pk=run.pk, stripped="").exists():  # a removal may have come meanwhile
            page = {"code": _code_digest(), "data": zlib.compress(text, 1)}
            CachedPage.objects.update_or_create(page, run=run, name=name)
    return json.loads(text)


@cache
def _code_digest() -> str:
    """Of the source, so that nobody has to remember to raise a number when a page changes."""
    packages = {
        Path(app.path).parents[app.name.count(".")] / app.name.partition(".")[0]
        for app in apps.get_app_configs()
        if app.models_module and is_own_app(app.label)
    }
    files = sorted(path for package in packages for path in package.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
