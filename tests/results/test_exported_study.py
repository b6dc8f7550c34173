"""One study with tasks, variables and planted identifiers, through each kind of export."""

import io
import json
import re
import zipfile

import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from ageing.methods.statistics.options import AgeGroup, Options
from ageing.methods.synthesis import Cohort, signature_csv
from ageing.runs import ANALYSIS, as_choices
from sigstudy.pen.walking import Member
from sigstudy.studies.changes import changing
from sigstudy.studies.models import Study
from sigstudy.uploads.receive.commands import import_members
from tests.factories import export, make_member, run_jobs

COHORT = Cohort(subjects=6, sessions=2, signatures=3, forgeries=1, clinical=True)
CODES = {person.code: f"QUOKKA{person.index}" for person in COHORT.people()}
VISITS = {1: "narwhal1", 2: "narwhal2"}
PLANTED = r"quokka|narwhal|okapi|axolotl|numbat|tapir|pangolin|wombat|genuine-0|(19|20)\d\d-\d\d"


def files():
    subjects = ["subject,birth_date,sex,group,height,examiner,diagnosed"]
    sessions = ["subject,session,date,device,moca"]
    for person in COHORT.people():
        code, born = CODES[person.code], "1927-06-15" if person.index == 0 else person.birth_date
        facts = [
            born,
            person.sex,
            person.group,
            160.5 + person.index,
            f"Tapir{person.index % 2}",
            "2009-11-23",
        ]
        subjects.append(",".join(map(str, [code, *facts])))
        for label, day, score in zip(VISITS.values(), person.dates, person.scores, strict=True):
            sessions.append(f"{code},{label},{day},{'Okapi pad' if person.index else 'Okapi 2'},{score}")
    yield "subjects.csv", "\n".join(subjects)
    yield "sessions.csv", "\n".join(sessions)
    for sample in COHORT:
        name = f"{CODES[sample.subject]}/{VISITS[sample.session]}/{sample.name.rpartition('/')[2]}"
        yield name, signature_csv(sample.signature)


def make_planted_study():
    options = Options(
        groups=(AgeGroup(18, 60), AgeGroup(61, 93)), compare=("group", "moca", "examiner", "age")
    )
    settings = {ANALYSIS: as_choices(options)["choices"]}
    study = Study.objects.create(name="Numbat study", description="Of Pangolin Road", settings=settings)
    import_members(study, "Axolotl upload", [Member(name, text.encode) for name, text in files()])
    run_jobs()
    with changing(study):
        study.signatures.filter(file=f"QUOKKA1/{VISITS[2]}/genuine-03.csv").update(excluded_reason="axolotl")
    run_jobs()
    return Study.objects.get(pk=study.pk)


def table(text):
    return pd.read_csv(io.StringIO(text))


def test_each_kind_of_export(db, client, tmp_path, monkeypatch):
    """As one test, since the analyses take most of its time."""
    monkeypatch.setattr("ageing.steps.analysis.draw_pages", lambda run: None)  # no table needs them
    study = make_planted_study()
    ordinary = export(study, ink=True)
    check_tasks_and_variables(ordinary, export(study, identified=True))

    client.force_login(make_member(study, "admin", sees_ink=True, username="wombat"))
    assert re.search("Shared:</strong>[^<]*moca", client.get(reverse("results:export", args=[study.pk])).text)
    url = reverse("results:tables", args=[study.pk])
    for refused in ("with_ink", "identified"):
        assert client.post(url, {"for_sharing": "", refused: "on"}).status_code == 400
    assert client.post(reverse("results:report", args=[study.pk]), {"for_sharing": ""}).status_code == 400
    response = client.post(url, {"for_sharing": ""})
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    assert not re.search(PLANTED, response["Content-Disposition"])
    assert {member.date_time[0] for member in archive.infolist()} == {1980}
    shared = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    check_shared(shared, ordinary)

    command = ["export", study.name, "--for-sharing", "--out", tmp_path / "out"]
    call_command(*command)
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(shared)
    assert not {*pd.read_csv(tmp_path / "out/sessions.csv").subject} & {
        *table(shared["sessions.csv"]).subject
    }
    with pytest.raises(CommandError, match="new or empty folder"):
        call_command(*command)
    with pytest.raises(CommandError, match="neither stroke-level"):
        call_command(*command, "--strokes")
    assert study.audit_entries.filter(action="export", detail__contains="for sharing").count() == 2


def check_tasks_and_variables(ordinary, identified):
    signatures = table(ordinary["signatures.csv"])
    assert set(signatures.task) == set(table(ordinary["strokes.csv"]).task) == {"signature", "spiral"}
    first, person = signatures.iloc[0], COHORT.people()[0]
    assert (first.group, first.moca, first.height_variable) == (person.group, person.scores[0], 160.5)
    assert first.height < 100
    assert not any("2009-11-23" in text for text in ordinary.values())
    assert set(table(identified["signatures.csv"]).diagnosed) == {"2009-11-23"}
    for files in (ordinary, identified):
        described = (
            table(files["codebook.csv"]).query("file == 'signatures.csv'").dropna(subset="description")
        )
        assert set(table(files["signatures.csv"])) <= set(described.column)


def check_shared(shared, ordinary):
    for name, text in shared.items():
        assert not re.search(PLANTED, name + text, re.IGNORECASE), name
    assert "still biometric" in shared["README.md"] and "Synthetic data" in shared["README.md"]
    assert all(
        {"run", "finished"}.isdisjoint(each) for each in json.loads(shared["provenance.json"])["analyses"]
    )
    assert "93" not in str([each["settings"] for each in json.loads(shared["provenance.json"])["analyses"]])

    # The measures are the only way back to the old codes.
    before, after = table(ordinary["signatures.csv"]), table(shared["signatures.csv"])
    joined = before.merge(after, on=["size", "mean_speed"], suffixes=("_old", ""))
    new_code = dict(set(zip(joined.subject_old, joined.subject, strict=True)))
    assert len(joined) == len(before) and len(set(new_code.values())) == len(CODES)
    assert set(joined.age[joined.age_old > 93]) == {90}
    assert joined.group.equals(joined.group_old) and joined.moca.equals(joined.moca_old)

    lost = set()
    for name in (name for name in shared if name.endswith(".csv") and name != "codebook.csv"):
        before, after = table(ordinary[name]), table(shared[name])
        lost |= set(before) - set(after)
        assert len(before) == len(after), name
        if "subject" in after and len(after):
            before = before.assign(subject=before.subject.map(new_code))
            before = before.sort_values("subject", kind="stable", ignore_index=True)
            assert after.subject.equals(before.subject), name
        for column in after:
            assert before[column].isna().equals(after[column].isna()) or column in ("mean", "sd"), (
                name,
                column,
            )
            if column in ("age", "estimated_age", "youngest", "oldest"):
                assert after[column].dropna().isin(range(91)).all(), (name, column)
            elif column in ("score", "size", "estimate", "eer"):
                assert after[column].equals(before[column]), (name, column)
    # A column that is added to an export belongs either here or in the rules.
    assert lost == {
        "file",
        "fit_note",
        "flags",
        "excluded",
        "signature_id",
        "note",
        "statement",
        "reason",
        "label",
        "guessed_age",
    }
    assert set(ordinary) - set(shared) == {
        *("strokes.csv", "references.csv", "problems.csv", "missing_scores.csv", "verification_groups.csv"),
        *("global_features.csv", "error_planes.csv", "eigenvalues.csv"),
    }
    for name in (name for name in shared if name.startswith("pyeer")):
        assert list(map(float, shared[name].split())) == sorted(map(float, ordinary[name].split()))
