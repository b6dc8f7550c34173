from django.urls import reverse

from sigstudy.runs.models import Run
from sigstudy.studies.models import Study
from tests.factories import make_member


def test_the_summary_of_a_stripped_run_is_a_list_of_names_and_values(db, client):
    study = Study.objects.create(name="Study")
    skilled = {"eer": 0.0504074, "interval": None, "at_fmr": [{"target": 0.1, "fnmr": 0.25}]}
    summary = {"not_enrolled": 0, "rates": {"dtw": {"skilled": skilled}}, "unit": "<mm>"}
    run = study.runs.create(
        kind="verification", state=Run.State.DONE, stripped="erasure", revision=0, summary=summary
    )
    client.force_login(make_member(study, "analyst"))
    text = client.get(reverse("runs:detail", args=[study.pk, run.pk])).text
    assert "<dt>not enrolled</dt><dd>0</dd><dt>unit</dt><dd>&lt;mm&gt;</dd>" in text
    assert "Rates · dtw · skilled" in text
    assert "<dt>eer</dt><dd>0.05041</dd><dt>interval</dt><dd>–</dd>" in text
    assert "<dd>target: 0.1, fnmr: 0.25</dd>" in text
