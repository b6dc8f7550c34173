import pytest

from ageing.methods.synthesis import Cohort, write_cohort
from sigstudy.pen import load
from verification.methods import Record


@pytest.fixture(scope="session")
def samples():
    """Synthetic: 4 subjects, each with 3 sessions of 6 signatures and 4 forgeries. An id is a place here."""
    return list(Cohort(subjects=4, sessions=3, signatures=6, forgeries=4))


@pytest.fixture(scope="session")
def records(samples):
    return [
        Record(id, s.subject, s.genuine, s.session, s.number, 30.0 * s.session)
        for id, s in enumerate(samples)
    ]


@pytest.fixture(scope="session")
def own(samples):
    """The first subject's first session."""
    return [sample.signature for sample in samples[:6]]


@pytest.fixture(scope="session")
def strangers(samples):
    return [s.signature for s in samples if s.subject != samples[0].subject and s.number == 1]


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """The same cohort, from files."""
    folder = tmp_path_factory.mktemp("verification") / "cohort"
    write_cohort(Cohort(subjects=4, sessions=3, signatures=6, forgeries=4), folder)
    return load(folder)
