import pytest

from sigstudy.studies.models import Study
from tests.factories import make_member
from tests.uploads.sending import Sender


@pytest.fixture
def study(db):
    return Study.objects.create(name="Study")


@pytest.fixture
def student(study):
    return Sender(study, make_member(study, "uploader"))


@pytest.fixture
def admin(study):
    return Sender(study, make_member(study, "admin", sees_ink=True))
