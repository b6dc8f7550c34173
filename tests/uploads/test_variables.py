"""Variables, ages and codes in a study: the preview, rights, undo and editing."""

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from sigstudy.runs.kinds import RUN_KINDS
from sigstudy.runs.models import Run
from sigstudy.runs.storage import INPUTS, save_table
from sigstudy.studies.consent import set_withdrawn
from sigstudy.studies.dataset import study_dataset
from sigstudy.studies.models import Session, Study
from sigstudy.studies.roster import roster_of
from sigstudy.studies.variables import variables_of
from tests.factories import make_member
from tests.pen import files
from tests.uploads.sending import Sender, filed, signatures, statuses

INK = signatures("A/1/a.csv", "A/2/b.csv", "B/1/c.csv")


@pytest.fixture(autouse=True)
def no_analyses(monkeypatch):
    for name in [name for name, kind in RUN_KINDS.items() if kind.default_choices]:
        monkeypatch.delitem(RUN_KINDS, name)


def table(*lines):
    return {"table.csv": "\n".join(lines).encode()}


def column(study, name):
    values = study_dataset(study).table[name]
    return values.astype(object).where(values.notna(), None).tolist()


def visit(member, name, *records, query="", **data):
    """With data, a POST."""
    url = reverse(f"studies:{name}", args=[member.study.pk, *(each.pk for each in records)]) + query
    fields = {key.replace("value_", "variable-"): value for key, value in data.items()}
    return member.client.post(url, fields) if data else member.client.get(url)


def test_the_preview_shows_columns_and_takes_answers(study, student, admin):
    rows = "subject,MoCA,ward,Surname,junk,dose", 'A,27,1,Quoll,x,"1,250"', "B,NA,2,Potoroo,y,2"
    upload = student.send(INK | table(*rows))
    assert "it looks like names" in student.page(upload)
    assert "Quoll" not in student.page(upload) + str(upload.tables)
    student.post("confirm", upload)
    assert upload.state == "preview"
    student.post("table_answer", upload, decimals="dose")
    student.post("table_columns", upload, ward="category", junk="drop", surname="text")
    assert upload.corrections["tables"]["keep"] == []
    admin.post("table_columns", upload, surname="text")
    student.post("confirm", upload)
    kinds = {name: each.kind for name, each in variables_of(study).items()}
    assert kinds == {"moca": "number", "ward": "category", "surname": "text", "dose": "number"}
    assert list(study_dataset(study).variables) == ["moca", "ward", "dose"]
    assert (column(study, "moca"), column(study, "dose")) == ([27, 27, None], [1.25, 1.25, 2])
    assert roster_of(study, study.subjects.all()).value("surname", "B", "1") == "Potoroo"
    assert upload.tables["columns"] == []


def test_a_later_table_varies_a_subjects_variable_and_undo_takes_both_back(study, student):
    student.add(INK)
    first = student.add(table("subject,session,moca", "A,1,27", "B,1,22"))
    assert (variables_of(study)["moca"].of, column(study, "moca")) == ("subject", [27, 27, 22])
    second = student.add(table("subject,session,moca", "A,2,25"))
    assert (variables_of(study)["moca"].of, column(study, "moca")) == ("session", [27, 25, 22])
    assert "moca (2)" in student.client.get(student.url("undo", first)).text
    student.post("undo", first)
    assert variables_of(study)["moca"].of == "subject"
    assert [each.values for each in Session.objects.order_by("pk")] == [{}, {"moca": "25"}, {}]
    student.post("undo", second)
    assert variables_of(study) == {}


def test_only_an_admin_replaces_a_value_and_what_was_typed_outlives_every_undo(study, student, admin):
    first = student.add(INK | table("subject,session,group", "A,1,PD", "A,2,PD", "B,1,HC"))
    corrected = table("subject,group", "A,hc")
    assert "a value of group, which only an admin" in student.page(student.send(corrected))
    second = admin.add(corrected)
    assert column(study, "group") == ["HC", "HC", "HC"]
    admin.post("undo", second)
    assert column(study, "group") == ["PD", "PD", "HC"]
    visit(admin, "edit_subject", study.subjects.get(code="A"), code="A", value_group="MCI")
    assert column(study, "group") == ["MCI", "MCI", "HC"]
    assert study.audit_entries.latest("pk").detail == "A: group"
    admin.post("undo", admin.add(table("subject,group", "A,AD")))
    admin.post("undo", first)
    assert list(study.subjects.values_list("code", "values")) == [("A", {"group": "MCI"})]
    assert list(variables_of(study)) == ["group"]


def test_a_guessed_date_is_neither_confirmed_nor_taken(study, student, admin):
    admin.add(table("subject,onset", "A,2019-05-23"))
    right, wrong = (student.add(table("subject,onset", f"A,2019-05-{day}")) for day in (23, 24))
    assert right.tables == wrong.tables
    assert study.subjects.get().values == {"onset": "2019-05-23"}


def test_an_age_without_a_date_is_shown_edited_and_undone(study, admin):
    admin.add(INK)
    upload = admin.add(table("subject,age", "A,9", "B,13"))
    assert column(study, "age") == [9, 9, 13]
    assert "age 13.0" in visit(admin, "subject", study.subjects.get(code="B")).text
    visit(admin, "edit_session", Session.objects.get(label="2"), label="2", age="10.26")
    admin.post("undo", upload)
    assert column(study, "age") == [10.2, 10.2, None]


def test_subjects_are_filtered_on_what_one_may_see(study, student):
    student.add(
        table("subject,session,group,moca,notes", "A,1,PD,27,late", "A,2,PD,25,", "B,1,HC,22,", "C,1,,,")
    )
    analyst = Sender(study, make_member(study, "analyst"))
    for member, name, value, codes in [
        (analyst, "group", "pd", "A"),
        (analyst, "moca", "<26", "AB"),
        (analyst, "moca", "26..30", "A"),
        (analyst, "group", "missing", "C"),
        (analyst, "moca", "high", ""),
        (analyst, "notes", "late", "ABC"),
        (student, "group", "pd", "ABC"),
    ]:
        page = visit(member, "subjects", query=f"?variable={name}&value={value}").context["page"]
        assert "".join(each.code for each in page) == codes


def test_a_variable_is_added_retyped_and_removed(study, admin):
    first = admin.add(INK | table("subject,session,ward,site", "A,1,1,x", "A,2,2,x"))
    visit(admin, "new_variable", label="Grip (kg)", kind="number", of="session")
    visit(admin, "edit_session", Session.objects.get(label="2"), label="2", value_grip_kg="31.50")
    assert (column(study, "grip_kg"), column(study, "ward")) == ([None, 31.5, None], [1, 2, None])
    ward, site = (study.variables.get(name=name) for name in ("ward", "site"))
    assert (
        "can’t be a number"
        in visit(admin, "edit_variable", site, label="x", kind="number", of="subject").text
    )
    assert "values differ" in visit(admin, "edit_variable", ward, label="x", kind="number", of="subject").text

    holding, other = (study.runs.create(kind="read-upload", state="done", revision=0) for _ in range(2))
    save_table(holding, INPUTS, study_dataset(study).table)
    save_table(other, INPUTS, study_dataset(study).table.drop(columns="ward"))
    visit(admin, "edit_variable", ward, label="Ward", kind="text", of="session")
    assert "ward" not in study_dataset(study).table
    assert [Run.objects.get(pk=run.pk).stripped for run in (holding, other)] == ["variable", ""]
    assert "keep only their summary: 1" in visit(admin, "variables").text

    second = admin.add(table("subject,session,ward", "A,1,7"))
    visit(admin, "remove_variable", ward, sure="")
    admin.post("undo", second)
    assert "ward" not in str([*Session.objects.values("values"), *first.facts.values("name", "value")])


CODED, THEIRS = table("ID,age,session", "00031,9,1"), signatures("u00031/1/a.csv")


@pytest.mark.parametrize("order", [(CODED, THEIRS), (THEIRS, CODED), (CODED | THEIRS,)])
def test_codes_are_joined_in_any_order(study, student, order):
    for sent in order:
        page = student.page(upload := student.send(sent))
        student.post("confirm", upload)
    assert "taken to be <strong>u00031" in page
    assert (study.subjects.get().code, column(study, "age")) == ("u00031", [9])


def test_a_subject_gets_their_code_back_when_the_last_files_go(study, student):
    student.add(CODED)
    uploads = [student.add(THEIRS), student.add(signatures("u00031/2/b.csv", first_seed=1))]
    for upload, code in zip(uploads, ["u00031", "00031"], strict=True):
        student.post("undo", upload)
        assert study.subjects.get().code == code


def test_the_preview_asks_which_subject_a_code_means(study, student):
    student.add(CODED)
    upload = student.send(signatures("c31/1/a.csv", "u31/1/b.csv"))
    assert "the subject c31 or u31" in student.page(upload)
    student.post("confirm", upload)
    assert not study.signatures.exists()
    student.post("table_codes", upload, **{"code-00031": "u31"})
    student.post("confirm", upload)
    assert (study.subjects.count(), column(study, "age")) == (2, [None, 9])


@pytest.mark.parametrize("step", [1, -1])
def test_a_second_match_of_a_joined_code_is_pointed_out(study, student, step):
    for sent in (CODED, THEIRS)[::step]:
        student.add(sent)
    page = student.page(student.send(signatures("c31/1/b.csv", first_seed=1)))
    assert "taken to be u00031, but may be c31" in page


def test_sessions_of_an_earlier_table_take_the_files_labels(study, student):
    student.add(table("record_id,redcap_event_name,moca", "A,visit_1_arm_1,25", "A,visit_2_arm_1,22"))
    student.add(INK)
    assert (column(study, "moca"), Session.objects.count()) == ([25, 22, None], 3)


def test_the_preview_asks_for_the_codes_and_the_sessions(study, student):
    upload = student.send(INK | table("ID,Code,visit,moca", "B,A,pre,25", "B,A,post,22", "C,D,pre,1"))
    assert "“ID” or “Code”" in student.page(upload)
    student.post("table_answer", upload, codes="Code")
    assert "Which is which?" in student.page(upload)
    student.post("table_answer", upload, sessions="", **{"session-pre": "1", "session-post": "2"})
    assert "“Code” as subject" in (page := student.page(upload))
    assert "subjects who have no recordings (1): D" in page
    student.post("confirm", upload)
    assert column(study, "moca") == [25, 22, None]


def test_a_subjects_variable_is_not_lost_unannounced(study, student, admin):
    admin.add(INK | table("ID,visit,dx", "A,1,MCI", "B,1,HC", "B,2,", "C,1,PD"))
    assert "Sessions that lose theirs: 1" in student.page(student.send(table("ID,visit,dx", "A,2,AD")))
    assert [edit["after"] for edit in student.send(table("ID,dx", "D,mci")).tables["edits"]] == ["mci"]
    visit(admin, "remove_session", Session.objects.get(subject__code="A", label="1"), sure="")
    assert column(study, "dx") == ["MCI", "HC"]


def test_an_uploader_writes_nothing_onto_someone_who_has_withdrawn(study, student):
    student.add(CODED)
    set_withdrawn(study.subjects.get(), True, None)
    assert "has withdrawn" in student.add(table("ID,moca", "00031,22", "32,25")).tables["refused"][0]
    assert study.subjects.get(code="00031").values == {}


def test_a_withdrawal_holds_under_the_files_code(study, student):
    student.add(CODED)
    set_withdrawn(study.subjects.get(), True, None)
    assert statuses(student.add(THEIRS)) == {"u00031/1/a.csv": "withdrawn"}
    assert study.subjects.get().code == "00031"


def test_import_fails_on_a_refused_row_or_an_open_question_and_can_be_repeated(transactional_db, tmp_path):
    def run(sent, *options):
        (tmp_path / "data.zip").write_bytes(files.zipped(sent))
        call_command("import", tmp_path / "data.zip", "--study", "New", *options)

    with pytest.raises(CommandError, match="Left out, as listed above: 1 table row"):
        run(table("ID,age,junk", "31,9,x", "32,200,y"), "--drop", "junk")
    with pytest.raises(CommandError, match="again with the answer"):
        run(sent := signatures("c31/1/a.csv", "u31/1/b.csv"))
    run(sent, "--same", "31=u31")
    study = Study.objects.get()
    assert (len(filed(study)), column(study, "age"), variables_of(study)) == (2, [None, 9], {})


def test_a_file_command_writes_its_results_and_then_fails_on_a_refused_row(tmp_path):
    (tmp_path / "data.zip").write_bytes(files.zipped(signatures("A/1/a.csv") | table("ID,age", "A,200")))
    with pytest.raises(CommandError, match="written without them"):
        call_command("fit", tmp_path / "data.zip", "--out", tmp_path / "out")
    assert list((tmp_path / "out").glob("*.csv"))
