from django.urls import reverse

from tests.factories import make_member, make_study, run_jobs


def test_the_name_of_an_identified_export_says_so(db, client):
    study = make_study(subjects=1, sessions=1, signatures=1, forgeries=0)
    run_jobs()
    client.force_login(make_member(study, "admin"))
    url = reverse("results:tables", args=[study.pk])
    assert '"study-tables.zip"' in client.post(url)["Content-Disposition"]
    assert '"study-tables-identified.zip"' in client.post(url, {"identified": "on"})["Content-Disposition"]
