import csv

import numpy as np
import pytest
from django.urls import reverse

from ageing.methods import PARAMETERS, FitSettings, fit, measuring, summarise
from ageing.models import Fit
from ageing.runs import study_fit_settings
from ageing.stored_fits import table_of
from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.rules import default_run
from sigstudy.runs.storage import load_table
from sigstudy.studies.changes import changing
from sigstudy.studies.consent import set_withdrawn
from tests import factories
from tests.ageing.methods.lognormals import known_strokes, path, written
from tests.factories import make_member, make_study, run_jobs, store_signature

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(monkeypatch):
    for kind in [name for name in RUN_KINDS if RUN_KINDS[name].default_choices and name != "ageing"]:
        monkeypatch.delitem(RUN_KINDS, kind)
    return make_study(subjects=2, sessions=1, signatures=2, forgeries=1)


@pytest.fixture
def fitted(monkeypatch):
    """The duration of each signature as it is fitted."""
    durations, real = [], measuring.try_fit
    monkeypatch.setattr(
        measuring, "try_fit", lambda s, settings: durations.append(s.duration) or real(s, settings)
    )
    return durations


def add(study, signature, file):
    with changing(study):
        return store_signature(study.signatures.first().session, signature, file)


def summaries(study):
    study.refresh_from_db()
    return table_of(Fit.objects.made_with(study_fit_settings(study))).set_index("id")


def assert_made_with(study, settings):
    table = summaries(study)
    assert len(table) == study.signatures.count()
    for stored in study.signatures.all():
        signature = stored.ink.load()
        assert table.loc[stored.pk, list(PARAMETERS)].to_dict() == pytest.approx(
            summarise(signature, fit(signature, settings)), rel=0, abs=0, nan_ok=True
        )


def export(study, ink):
    texts = factories.export(study, ink=ink)
    return {name: list(csv.DictReader(text.splitlines())) for name, text in texts.items()}


def test_every_signature_is_fitted_once(study, fitted):
    run_jobs()
    assert len(fitted) == 6
    new = add(study, written(known_strokes(0)), "new.csv")
    run_jobs()
    assert fitted[6:] == [new.duration]
    assert_made_with(study, FitSettings())


def test_changing_the_settings_refits_and_never_mixes(study, client):
    run_jobs()
    client.force_login(make_member(study, "admin"))
    client.post(reverse("ageing:fit-settings", args=[study.pk]), {"cutoff_hz": "6", "target_snr_db": "20"})
    assert summaries(study).empty
    assert "still waiting" in client.get(study.signatures.first().get_absolute_url()).text
    run_jobs()
    assert_made_with(study, FitSettings(6, 20))
    assert study.audit_entries.filter(detail="cut-off 6 Hz, target 20 dB").exists()


@pytest.mark.parametrize(("cutoff", "status"), [("", 302), ("100", 200), ("nan", 200)])
def test_unchanged_or_bad_settings_start_nothing(study, client, cutoff, status):
    revision = study.revision
    client.force_login(make_member(study, "admin"))
    data = {"cutoff_hz": cutoff, "target_snr_db": "25"}
    assert client.post(reverse("ageing:fit-settings", args=[study.pk]), data).status_code == status
    study.refresh_from_db()
    assert (study.revision, study.settings) == (revision, {})


def test_fits_of_another_extractor_are_made_again(study, fitted):
    run_jobs()
    Fit.objects.update(version=0)
    assert summaries(study).empty
    with changing(study):
        pass
    run_jobs()
    assert len(fitted) == 12


def test_bad_signatures_are_flagged_alone_and_enter_no_statistic(study, client, monkeypatch):
    time = np.arange(20) / 100
    still, flick = add(study, path(time, time * 0), "still"), add(study, path(time / 400, time), "<i>flick")
    poison = add(study, written(known_strokes(0)), "poison")
    real = measuring.try_fit
    monkeypatch.setattr(
        measuring, "try_fit", lambda s, to: 1 / 0 if s.duration == poison.duration else real(s, to)
    )
    run_jobs()

    quality = summaries(study)["fit"]
    assert quality[quality != "good"].to_dict() == {still.pk: "failed", flick.pk: "poor", poison.pk: "failed"}
    run = default_run(study, "ageing")
    assert load_table(run, "inputs").set_index("id").left_out[poison.pk] == "failed fit"
    visit, values = load_table(run, "sessions").iloc[0], summaries(study)
    good = values.loc[
        study.signatures.filter(session=still.session, genuine=True).values_list("pk", flat=True)
    ]
    assert visit.mu == pytest.approx(good.mu[good.fit == "good"].mean())
    assert visit.duration == pytest.approx(good.duration.mean())

    client.force_login(make_member(study, "analyst", sees_ink=True))
    listing = client.get(reverse("ageing:fits", args=[study.pk])).text
    assert all(text in listing for text in ("does not move", "ZeroDivisionError", "&lt;i&gt;flick"))
    for stored in (still, flick, poison):
        assert "left out of the ageing statistics" in client.get(stored.get_absolute_url()).text


def test_a_signature_removed_while_it_is_fitted_is_passed_over(study, monkeypatch):
    doomed, real = study.signatures.filter(pk=study.signatures.last().pk), measuring.try_fit
    monkeypatch.setattr(measuring, "try_fit", lambda *arguments: doomed.delete() and real(*arguments))
    run_jobs()
    assert summaries(study)["fit"].tolist() == ["good"] * 5


def test_exports_hold_strokes_only_when_asked_and_no_one_who_withdrew(study):
    assert not export(study, False)
    set_withdrawn(study.subjects.get(code="SYN002"), True, None)
    run_jobs()
    assert "strokes.csv" not in export(study, False)
    files = export(study, True)
    assert [row["subject"] for row in files["signatures.csv"]] == ["SYN001"] * 3
    assert len(files["strokes.csv"]) == sum(int(row["n_strokes"]) for row in files["signatures.csv"])
    for row in files["signatures.csv"]:
        own = [stroke for stroke in files["strokes.csv"] if stroke["signature_id"] == row["signature_id"]]
        for name in ("d_norm", "delta_t0", "mu", "sigma"):
            assert np.mean([float(s[name]) for s in own if s[name]]) == pytest.approx(float(row[name]))
