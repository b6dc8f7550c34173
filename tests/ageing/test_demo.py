import pytest

from ageing import demo
from ageing.methods.synthesis import Cohort
from sigstudy.runs.rules import default_run, default_runs
from sigstudy.runs.storage import load_table
from sigstudy.studies.models import Session, Study
from tests.factories import run_jobs

pytestmark = pytest.mark.django_db

SMALL = Cohort(subjects=3, sessions=2, signatures=2, forgeries=1, clinical=True)


def test_the_demo_is_imported_with_its_tables_analysed_and_made_only_once():
    study, created = demo.create_demo(SMALL)
    run_jobs()
    assert created and study.synthetic
    assert (study.signatures.filter(genuine=True).count(), study.signatures.count()) == (24, 27)
    assert study.signatures.filter(task="spiral").count() == 12
    assert not study.subjects.filter(birth_date=None).exists()
    assert not Session.objects.filter(date=None).exists()
    assert {run.kind for run in default_runs(study)} == {"ageing", "verification"}
    compared = load_table(default_run(study, "ageing"), "comparisons")
    assert (set(compared.variable), set(compared.adjusted_for)) == ({"group", "moca"}, {"age"})

    Study.objects.update(name="Renamed")
    assert demo.create_demo(SMALL) == (study, False)
    assert study.uploads.count() == 1


def test_an_interrupted_demo_leaves_nothing_and_is_made_afresh(monkeypatch):
    def interrupted(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    real = demo.import_members
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(demo, "import_members", interrupted)
        demo.create_demo(SMALL)
    assert not Study.objects.exists()
    assert demo.create_demo(SMALL)[1]
