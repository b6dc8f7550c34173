import pytest

from sigstudy import extensions
from sigstudy.studies.models import Study
from tests.factories import make_member
from tests.uploads.sending import Sender


@pytest.fixture(autouse=True)
def no_analyses(monkeypatch):
    """They have tests of their own."""
    for name, kind in list(extensions.RUN_KINDS.items()):
        if kind.default_settings:
            monkeypatch.delitem(extensions.RUN_KINDS, name)


@pytest.fixture
def study(db):
    return Study.objects.create(name="Study")


@pytest.fixture
def student(study):
    return Sender(study, make_member(study, "uploader"))


@pytest.fixture
def admin(study):
    return Sender(study, make_member(study, "admin", sees_ink=True))
