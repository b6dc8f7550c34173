"""Tables as people keep them, through to `load(...).table`."""

import io
from collections import Counter

import numpy as np
import openpyxl
import pytest

from sigstudy.pen import ReadError, load
from sigstudy.pen.metadata.identifying import identifying_content, identifying_heading
from sigstudy.pen.metadata.rows import Refused
from sigstudy.pen.metadata.tables import is_side_table, read_tables
from tests.pen import files

PLACES = ("A/1", "A/2", "B/1", "B/2")
SUBJECTS = ("A/1", "B/1", "C/1", "D/1")


@pytest.fixture
def loaded(tmp_path):
    def with_tables(*tables, places=PLACES, **answers):
        sent = {f"{place}/a.csv": files.plain_csv(seed) for seed, place in enumerate(places)}
        sent |= {f"table{n}.csv": text.encode() for n, text in enumerate(tables)}
        (tmp_path / "cohort.zip").write_bytes(files.zipped(sent))
        return load(tmp_path / "cohort.zip", **answers)

    return with_tables


def column(dataset, name):
    values = dataset.table[name]
    return values.astype(object).where(values.notna(), None).tolist()


def said(dataset):
    return " ".join(map(str, dataset.problems))


def one_column(heading, cells, separator=";"):
    return "\n".join(
        separator.join(pair) for pair in zip(["subject", *"ABCD"], [heading, *cells], strict=True)
    )


def test_each_kind_has_its_column(loaded):
    dataset = loaded("ID,MoCA,class,Onset,Notes,kind\nA,27,PD,23/11/2019,came late,x\nB,NA,,.,,y\n")
    assert [(v.name, v.label, v.kind, v.of) for v in dataset.variables.values()] == [
        ("moca", "MoCA", "number", "subject"),
        ("class", "class", "category", "subject"),
        ("onset", "Onset", "date", "subject"),
        ("notes", "Notes", "text", "subject"),
        ("kind_var", "kind", "category", "subject"),
    ]
    assert column(dataset, "moca") == [27, 27, None, None]
    assert column(dataset, "class") == ["PD", "PD", "", ""]
    assert dataset.table.onset.to_numpy()[0] == np.datetime64("2019-11-23")
    assert dataset.table.onset.isna().sum() == 2
    assert set(dataset.table.kind) == {"genuine"}
    assert not dataset.problems


@pytest.mark.parametrize(
    ("heading", "cells", "values", "remark"),
    [
        ("score", ["27", "n/a", "#N/A", "-"], [27, None, None, None], ""),
        ("score", ["27,5", "3", "1.234,5", "2,125"], [27.5, 3, 1234.5, 2.125], ""),
        ("score", ["27", "-99", "999", "12"], [27, None, None, 12], "code for missing: -99, 999"),
        ("change", ["-9", "2", "-2", "-99"], [-9, 2, -2, None], "code for missing: -99."),
        ("latency", ["870", "999", "1200", "99"], [870, 999, 1200, 99], ""),
        ("score", ["27", "refused", "25", "12"], [27, None, 25, 12], "“refused”"),
        ("diag", ["DYSGR", "0", "0", "0"], ["DYSGR", "0", "0", "0"], ""),
        ("group", ["1", "2.0", "2", "-99"], ["1", "2", "2", ""], "code for missing"),
        ("medication", ["None", "L-dopa", "NA", "none"], ["None", "L-dopa", "", "None"], "only in case"),
        ("group", ["mild AD", "Mild  AD", "mild AD", "HC"], ["mild AD"] * 3 + ["HC"], "only in case"),
        ("amyloid", ["+", "-", "-", "."], ["+", "-", "-", ""], ""),
        ("address recall", ["3", "5", "7", "7"], [3, 5, 7, 7], ""),
        ("diagnosis", ["Healthy Control", "Lewy Body", "", ""], ["Healthy Control", "Lewy Body", "", ""], ""),
    ],
)
def test_cells_as_people_type_them(loaded, heading, cells, values, remark):
    dataset = loaded(one_column(heading, cells), places=SUBJECTS)
    assert column(dataset, heading.replace(" ", "_")) == values
    assert remark in said(dataset) if remark else not dataset.problems


@pytest.mark.parametrize(
    ("cell", "option", "answer", "value"),
    [
        ('"1,234"', "--types", {"types": {"x1": "number"}}, "1.234"),
        ("04/03/2020", "--dates", {"dates": "month"}, "2020-04-03"),
    ],
)
def test_what_can_be_read_in_two_ways_is_asked_about(loaded, cell, option, answer, value):
    with pytest.raises(ReadError, match=option):
        loaded(f"subject,x1\nA,{cell}\n")
    assert str(loaded(f"subject,x1\nA,{cell}\n", **answer).table.x1[0]).startswith(value)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Surname", ["Abel", "Baker", "Cole", "Dunn"]),
        ("MRN", ["12", "13", "14", "15"]),
        ("Patient ID", ["12", "13", "14", "15"]),
        ("who", ["Anna Müller", "Smith, J.", "Jo van Dam", "Li Wei"]),
        ("other", ["a@example.org", "no", "no", "no"]),
        ("other", ["+44 20 7946 0001", "020 7946 0002", "(020) 7946-0003", ""]),
        ("other", ["1 High Street", "22 Mill Lane", "Hauptstraße 3", ""]),
        ("other", ["H0012345", "H0012346", "48210033", ""]),
    ],
)
def test_a_column_that_identifies_is_left_out_unless_it_is_kept(loaded, heading, cells):
    dataset = loaded(table := one_column(heading, cells), places=SUBJECTS)
    assert not dataset.variables
    assert f"“{heading}” is left out" in said(dataset)
    kept = loaded(table, places=SUBJECTS, keep=[heading])
    ((name, variable),) = kept.variables.items()
    assert (variable.kind, column(kept, name)) == ("text", cells)


def test_columns_are_dropped_and_retyped_and_a_slip_is_no_answer(loaded):
    table = "subject,Ward No,moca\nA,1,999\nB,2,20\n"
    dataset = loaded(table, types={"Ward No": "category"}, drop=["MoCA"])
    assert (list(dataset.variables), column(dataset, "ward_no")) == (["ward_no"], ["1", "1", "2", "2"])
    assert column(loaded(table, keep=["moca"]), "moca")[0] == 999
    with pytest.raises(ReadError, match="No table has a variable called mocca"):
        loaded(table, drop=["mocca"])


@pytest.mark.parametrize(
    "table",
    [
        "subject,session,mmse,date,group\nA,1,29,2020-01-01,PD\nA,2,27,2021-01-01,PD\nB,1,30,,\nB,2,NA,,HC\n",
        "subject,mmse_v1,mmse_v2,date_v1,date_v2,group\nA,29,27,2020-01-01,2021-01-01,PD\nB,30,,,,HC\n",
        "subject,MMSE_1,MMSE_2,Date (1),Date (2),group\nA,29,27,2020-01-01,1/1/2021,PD\nB,30,,,,HC\n",
        "record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,group,visit_date,mmse,"
        "tests_complete\nA,enrolment_arm_1,,,PD,,,2\nA,visit_1_arm_1,,,,2020-01-01,29,2\n"
        "A,visit_2_arm_1,,,,2021-01-01,27,2\nB,visit_1_arm_2,,,HC,,30,0\n",
        "Record ID,Event Name,Group,Date of visit,MMSE,Complete?\n"
        "A,Visit 1 (Arm 1: X),PD,2020-01-01,29,Complete\n"
        "A,Visit 2 (Arm 1: X),,2021-01-01,27,Complete\nB,Visit 1 (Arm 2: Y),HC,,30,Incomplete\n",
        "record_id,redcap_repeat_instrument,redcap_repeat_instance,group,visit_date,mmse\nA,,,PD,,\n"
        "A,visit,1,,2020-01-01,29\nA,visit,2,,2021-01-01,27\nB,,,HC,,\nB,visit,1,,,30\n",
    ],
    ids=["long", "wide", "bare numbers", "redcap", "redcap labels", "repeating visits"],
)
def test_every_shape_of_table_gives_the_same(loaded, table):
    dataset = loaded(table)
    assert {name: each.of for name, each in dataset.variables.items()} == {
        "mmse": "session",
        "group": "subject",
    }
    assert column(dataset, "mmse") == [29, 27, 30, None]
    assert column(dataset, "group") == ["PD", "PD", "HC", "HC"]
    assert column(dataset, "elapsed_days")[:2] == [0, 366]
    assert not any(isinstance(problem, Refused) for problem in dataset.problems)


@pytest.mark.parametrize(
    ("headings", "answers", "names"),
    [
        ("item_1,item_2,item_3", {}, ["item_1", "item_2", "item_3"]),
        ("item_1,item_2,ab_42", {"types": {"item": "apart"}}, ["item_1", "item_2", "ab_42"]),
        ("meds___1,meds___2,item_1", {}, ["meds_1", "meds_2", "item_1"]),
        ("a_t0,a_t1,a_t2", {}, ["a_t0", "a_t1", "a_t2"]),
        ("a_v1,a_v2,a_v3", {}, ["a"]),
        ("a,A,a!", {}, ["a", "a_2", "a_3"]),
    ],
)
def test_which_columns_are_one_variable(loaded, headings, answers, names):
    assert list(loaded(f"subject,{headings}\nA,0,1,1\n", **answers).variables) == names


def test_words_match_sessions_too(loaded):
    places, table = ["A/Baseline", "A/month 6"], "subject,moca_baseline,moca_6m,moca_total\nA,28,26,54\n"
    dataset = loaded(table, places=places, order=["Baseline", "month 6"])
    assert (column(dataset, "moca"), column(dataset, "moca_total")) == ([28, 26], [54, 54])


def test_a_repeating_form_loses_its_column_and_no_row(loaded):
    head = "record_id,redcap_repeat_instrument,redcap_repeat_instance,sex,drug\n"
    dataset = loaded(f"{head}A,,,f,\nA,meds,1,,aspirin\nA,meds,2,,statin\n")
    assert (column(dataset, "sex")[0], dataset.variables) == ("female", {})
    assert said(dataset) == "The column “drug” is left out: it has several values for one subject."


def test_a_row_that_contradicts_another_is_refused(loaded):
    dataset = loaded("subject,group\nA,PD\nA,HC\n")
    assert [(type(each), each.line) for each in dataset.problems] == [(Refused, 3)]


def test_notes_are_put_together_and_a_row_of_units_is_passed_over(loaded):
    dataset = loaded('subject,notes\nA,"came\nlate"\n', "subject,age,grip,notes\n,years,kg,\nA,70,31,tired\n")
    assert (column(dataset, "notes")[0], column(dataset, "grip")[0]) == ("came late; tired", 31)
    assert not dataset.problems


def test_numbers_are_a_sex_only_if_the_heading_says_which(loaded):
    coded = loaded("subject,sex,age\nA,1,70\nB,2,71\n")
    assert (column(coded, "sex")[0], column(coded, "sex_code")[0], column(coded, "age")[0]) == ("", "1", 70)
    assert column(loaded("subject;Sex (1=male, 2=female)\nA;1\nB;2\n"), "sex")[1:3] == ["male", "female"]


DATES = "subject,session,date\nA,1,2020-12-31\nA,2,2022-12-31\n"


@pytest.mark.parametrize(
    ("tables", "ages"),
    [
        (["subject,age\nA,9\n"], [9, 9]),
        (["subject,age\nA,9\n", DATES], [9, 11]),
        (["subject,age\nA,9.2718\n", "session,month\n1,0\n2,6\n"], [9.2, 9.7]),
        (["subject,session,age\nA,1,9\nA,2,12\n", DATES], [9, 12]),
        (["subject,session,age\nA,1,9\nA,2,9\n", DATES], [9, 11]),
        (["subject,session,age\nA,2,11\n", DATES], [9, 11]),
        (["subject,date,age\nA,2022-12-31,11\n", DATES], [9, 11]),
        (["subject,age_v1,age_v2\nA,9,10\n"], [9, 10]),
        (["subject,birth_year,age\nA,2010,9\n", DATES], [9, 11]),
        (["subject,birth_date,birth_year,age\nA,2011-07-01,,9\n", DATES], [9.5, 11.5]),
        (["subject,birth_date,birth_year\nA,,2011\nB,1950-01-01,\n", DATES], [9.5, 11.5]),
    ],
)
def test_ages_as_people_have_them(loaded, tables, ages):
    dataset = loaded(*tables)
    assert column(dataset, "age")[:2] == pytest.approx(ages, abs=0.005)
    assert not dataset.problems


def test_codes_are_joined_where_one_match_is_possible(loaded):
    dataset = loaded("ID,age\n00031,9\n204,13\n", places=["u00031/1", "u00204/1"])
    assert dataset.table[["subject", "age"]].to_numpy().tolist() == [["u00031", 9], ["u00204", 13]]
    assert "00031 is u00031, 204 is u00204" in said(dataset)


@pytest.mark.parametrize(
    ("table", "places", "ages"),
    [("ID,age\n31,9\n", ["c31/1", "u31/1"], [None, 9]), ("ID,age\n31,9\n031,50\n", ["u31/1"], [9])],
)
def test_any_other_match_is_asked_about(loaded, table, places, ages):
    with pytest.raises(ReadError, match="--same"):
        loaded(table, places=places)
    assert column(loaded(table, places=places, same={"31": "u31"}), "age") == ages


def test_codes_that_are_told_apart_stay_apart(loaded):
    assert column(loaded("ID,age\n31,9\n", places=["31/1", "u31/1"]), "age") == [9, None]
    assert column(loaded("ID,age\n31,9\nu31,50\nc31,70\n", places=["u31/1"]), "age") == [50]
    assert column(loaded("ID,age\n31,9\n", places=["u31/1"], same={"31": "31"}), "age") == [None]
    with pytest.raises(ReadError, match="recordings of its own"):
        loaded("ID,age\n31,9\n", places=["31/1", "u31/1"], same={"31": "u31"})


CODED = ("P01/1", "P02/1", "P03/1")


@pytest.mark.parametrize(
    "table",
    [
        "Patient,Code,moca\nAnna Smith,P03,20\nBob Jones,P01,25\nCarl Lee,P02,30",
        "Patient ID,Subject,moca\n4711001,P03,20\n4711002,P01,25\n4711003,P02,30",
        "Study ID,Patient No,moca\nP03,1,20\nP01,2,25\nP02,3,30",
        "ID,patient,moca\nP03,yes,20\nP01,no,25\nP02,yes,30",
        "record_id,study_id,moca\n1,P03,20\n2,P01,25\n3,P02,30",
    ],
)
def test_the_column_of_codes_is_found_with_or_before_the_files(loaded, table):
    assert column(loaded(table, places=CODED), "moca") == [25, 30, 20]
    assert [row.subject for row in read_tables(table.encode(), "a.csv")[0].rows] == ["P03", "P01", "P02"]


def test_exact_codes_outweigh_row_numbers_under_any_heading(loaded):
    table = "ID,Kennung,moca\n1,P03,20\n2,P01,25\n3,P02,30"
    assert column(loaded(table, places=CODED), "moca") == [25, 30, 20]
    assert read_tables(table.encode(), "a.csv")[0].code_columns == ["ID", "Kennung"]


def test_an_unclear_column_of_codes_is_asked_about(loaded):
    for table in "Patient,moca\nAnna Smith,20", (both := "ID,Subject,moca\n1,2,20\n2,1,25"):
        with pytest.raises(ReadError, match="--codes"):
            loaded(table, places=["1/1", "2/1"])
    assert column(loaded(both, places=["1/1", "2/1"], codes=["Subject"]), "moca") == [25, 20]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("age,Months (since diagnosis),Hand (affected: R/L),Hand (1=right 2=left)", "70,120,l,1"),
        ("Age (years),Months,Hand (R/L)", "70,120,r"),
        ("Age (carer),Age,Hand (affected),Handedness", "40,70,l,r"),
        ("Age (baseline),Date (diagnosis),hand", "70,2001-02-23,r"),
        ("age at enrolment,sex,hand", "70 y,U,r"),
        ("Alter,Geschlecht,hand", "70,weiblich,rechts"),
    ],
)
def test_a_heading_has_a_fixed_meaning_only_where_it_is_meant(loaded, headings, cells):
    dataset = loaded(f"ID,{headings}\nA,{cells}", places=["A/1"])
    assert (column(dataset, "age"), column(dataset, "hand")) == ([70], ["right"])


def test_an_odd_cell_costs_its_row_nothing(loaded):
    dataset = loaded("ID,age,moca,device\nA,90+,22,iPad", places=["A/1"])
    assert [column(dataset, name) for name in ("age", "moca", "device_var")] == [[None], [22], ["iPad"]]
    assert "“90+”" in said(dataset)


def test_sessions_are_matched_or_asked_about(loaded):
    assert column(loaded("ID,visit,moca\nA,V1,25\nA,V2,22"), "moca")[:2] == [25, 22]
    long = "record_id,redcap_event_name,moca\nA,baseline_arm_1,25\nA,month_12_arm_1,22"
    wide = "ID,moca_baseline,moca_month_12\nA,25,22"
    with pytest.raises(ReadError, match="--sessions baseline=1"):
        loaded(long)
    assert "No session matches moca_baseline, moca_month_12" in said(loaded(wide))
    for table in long, wide:
        assert column(loaded(table, sessions={"baseline": "1", "month_12": "2"}), "moca")[:2] == [25, 22]
    assert "sessions 3 have no recordings" in said(loaded("ID,visit,moca\nA,3,25"))


def test_columns_that_may_be_visits_are_pointed_out(loaded):
    dataset = loaded("ID,updrs_1,updrs_2,mmse1,mmse2,T2 volume\nA,1,2,3,4,5")
    assert list(dataset.variables) == ["updrs", "mmse1", "mmse2", "t2_volume"]
    assert "updrs=apart" in said(dataset)
    assert "No session matches mmse1, mmse2, so" in said(dataset)


def test_what_is_called_missing_at_a_session_is_missing_there(loaded):
    assert column(loaded("ID,visit,moca\nA,1,25\nA,2,NA\nB,1,28\nB,2,NA"), "moca") == [25, None, 28, None]


@pytest.mark.parametrize(
    ("table", "answers"),
    [
        ("ID;dose;bmi\nA;1.250;22,5\nB;800;23", {}),
        ('ID,dose\nA,"1,250"\nB,"12,500.5"', {}),
        ("ID;dose\nA;1.250\nB;800", {"types": {"dose": "thousands"}}),
    ],
)
def test_thousands_are_not_decimals(loaded, table, answers):
    assert column(loaded(table, **answers), "dose")[0] == 1250
    if answers:
        with pytest.raises(ReadError, match="decimals or thousands"):
            loaded(table)


def test_sheets_give_sessions_and_hidden_ones_are_not_read():
    rows, buffer = [["id", "moca"], ["A", 25]], io.BytesIO()
    book = openpyxl.load_workbook(io.BytesIO(files.workbook([], more={"Visit 2": rows, "Key": rows})))
    book["Key"].sheet_state = "hidden"
    book.save(buffer)
    [table] = read_tables(buffer.getvalue(), "a.xlsx")
    assert (table.rows[0].session, table.remarks) == (
        "Visit 2",
        ["The hidden sheets of a.xlsx were not read (1)."],
    )


@pytest.mark.parametrize(
    ("heading", "cells", "identifies"),
    [
        *((heading, "12,13", True) for heading in ("PatID", "Pat-Nr", "Hosp No", "Fallnummer")),
        *((heading, "Anna,Иванов", True) for heading in ("Spouse", "Carer", "姓名", "ФИО")),
        ("UR", "123456,234567,345678", True),
        ("who", "Abel,Baker,Cole,Dunn,Eve", True),
        ("Carer", "daughter,son", False),
        ("ICV", "1450000,1550000,1350000", False),
        ("Side", "Left Hand,Right Hand,Both Hands", False),
        ("Stage", "Mild AD,Moderate AD,Mild AD", False),
        ("Befund", "Morbus Parkinson,Essentieller Tremor,Morbus Parkinson", False),
    ],
)
def test_what_identifies(heading, cells, identifies):
    held = Counter(cells.split(","))
    assert bool(identifying_heading(heading, held) or identifying_content(heading, held)) == identifies


def test_a_recording_with_an_id_column_is_no_table():
    points = "".join(f"{i},{100 + 3 * i},{200 + i * i},500\n" for i in range(40))
    assert not is_side_table(f"id,a,b,c\n{points}".encode())
    assert not is_side_table(f"id,a,b,trial\n{points}".encode())
    assert not is_side_table(f"Subject,P01\n{points}".encode())


def test_a_workbook_is_read_up_to_the_limit_and_refused_past_it():
    def book(columns):
        return files.workbook([["id", *(f"c{i}" for i in range(columns))], ["A", *range(columns)]])

    assert len(read_tables(book(599), "a.xlsx")[0].columns) == 599
    with pytest.raises(ReadError, match="more than 600 columns"):
        read_tables(book(700), "a.xlsx")


def test_the_hard_tables(test_data):
    for folder in "svc-with-subject-table", "svc-codes-differ":
        table = load(test_data / "hard" / folder).table
        assert table[["age", "sex"]].to_numpy().tolist() == [[9, "female"], [13, "male"]]
