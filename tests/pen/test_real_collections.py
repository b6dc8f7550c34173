"""Collections as people really keep them: their names, neighbours, zips and tables."""

import datetime
import io
import json
import unicodedata
import zipfile
import zlib

import numpy as np
import pytest

from sigstudy.pen import ReadError, load
from sigstudy.pen.metadata.tables import is_side_table
from tests.pen import files


@pytest.fixture
def loaded(tmp_path):
    """Takes names, or names with their content."""

    def load_zip(*names, content=(), layout="plain.csv", **answers):
        made = {name: files.every_layout(seed)[layout][1] for seed, name in enumerate(names)}
        (tmp_path / "a.zip").write_bytes(files.zipped(made | dict(content)))
        return load(tmp_path / "a.zip", **answers)

    return load_zip


def places(dataset):
    return {row.file: (row.subject, row.session, row.kind) for row in dataset.table.itertuples()}


@pytest.mark.parametrize(
    ("genuine", "forged"),
    [
        ("P1/Online Genuine/1.csv", "P1/Online Forgeries/2.csv"),
        ("P1/1/1.csv", "P1/session1_forgeries/2.csv"),
        ("P1/1/1.csv", "P1/1/SkilledForgeries/2.csv"),
        ("P1/not forged/1.csv", "P1/forged/2.csv"),
        ("P1/real/1.csv", "P1/fake/2.csv"),
        ("P1_genuine/1.csv", "P1_forgeries/2.csv"),
        ("Genuine signatures/P1/1/1.csv", "Forged signatures/P1/2.csv"),
        ("signature-forgery/P1/1/1.csv", "signature-forgery/P1/forgeries/2.csv"),
        ("forgery_data/P1/1/1.csv", "forgery_data/P1/1/forged_2.csv"),
        ("P1/genuine data/1.csv", "P1/forgery data/2.csv"),
        ("P1/1/1.csv", "P1/skilled forgery/2.csv"),
        ("P1/genuine/1.csv", "P1/forge/2.csv"),
        ("P1/genuine/1.csv", "P1/imitations/2.csv"),
        ("train/P1/1.csv", "train/P1_forg/2.csv"),
        ("P1/echt/1.csv", "P1/Fälschungen/2.csv"),
        ("forgery pilot/P1/genuine/1.csv", "forgery pilot/P1/forgeries/2.csv"),
        ("genuine and forged/P1/1/1.csv", "genuine and forged/P1/1/sigForgery2.csv"),
    ],
)
def test_forgeries_never_enter_as_genuine(loaded, genuine, forged):
    assert places(loaded(genuine, forged)) == {
        genuine: ("P1", "1", "genuine"),
        forged: ("P1", "1", "forgery"),
    }


@pytest.mark.parametrize(
    "names",
    [
        ["forgery pilot/P1/1/a.csv"],
        ["Signature_Forgery_Dataset/P1/1/a.csv"],
        ["Forger/1/a.csv"],
        ["P1/1/ForgeryPilot_sig_1.csv", "P1/2/ForgeryPilot_sig_1.csv"],
        ["P1/traced/a.csv", "P1/genuine/b.csv"],
        ["P1/random/a.csv", "P1/skilled/b.csv"],
    ],
)
def test_a_name_that_leaves_the_kind_open_is_asked_about(loaded, names):
    assert "(give --kind)" in str(next(each for each in loaded(*names).problems if each.name == names[0]))
    assert places(loaded(*names, kind="genuine"))[names[0]][1:] == ("1", "genuine")


def test_a_projects_name_does_not_outweigh_a_layouts(loaded):
    name = "Online-Signature-Forgery/data/U1S1.TXT"
    assert places(loaded(content={name: files.every_layout(1)["U3S12.TXT"][1]})) == {
        name: ("U1", "1", "genuine")
    }


@pytest.mark.parametrize("pattern", ["", "*/{subject}/*"])
def test_folders_of_forgeries_beside_their_subjects(loaded, pattern):
    names = ["train/001/a.csv", "train/001_forg/b.csv", "test/049/a.csv", "test/049_forg/b.csv"]
    found = places(loaded(*names, pattern=pattern))
    assert [found[name][::2] for name in names] == [
        (code, kind) for code in ("001", "049") for kind in ("genuine", "forgery")
    ]


def test_a_code_that_an_export_has_guarded_is_read_as_it_was(loaded):
    assert places(loaded("a.csv", content={"manifest.csv": "file,subject,session\na.csv,'-1,'=x\n"})) == {
        "a.csv": ("-1", "=x", "genuine")
    }


def test_running_numbers_make_no_recording_of_a_subject_table():
    rows = "".join(f"P{n},{n // 20},{100 + n},{500 + 2 * n},{2010 + n // 5}\n" for n in range(40))
    assert is_side_table(f"subject,group,enrolled_no,pack_no,year\n{rows}".encode())


def test_a_folder_of_forgeries_outweighs_a_layouts_name(loaded):
    dataset = loaded("u1s1_hw1.svc", "forgeries/u1s1_hw1.svc", layout="u00006s00002_hw00003.svc")
    assert sorted(dataset.table.kind) == ["forgery", "genuine"]


def test_sigcomp2011s_names(loaded):
    expected = {
        "Dutch/Online Forgeries/233_007_01.HWR": ("007", "1", "forgery"),
        "Dutch/Questioned(2)/041/01_233_041.HWR": ("041", "1", "forgery"),
        "Dutch/Questioned(2)/041/01_041.HWR": ("041", "1", "genuine"),
        "Dutch/Reference(2)/041/01_041.HWR": ("041", "1", "genuine"),
        "Chinese/Ref(1)/041/01_041.HWR": ("chinese-041", "1", "genuine"),
        "Chinese/Questioned/041/02_0103041.HWR": ("chinese-041", "1", "forgery"),
    }
    assert places(loaded(*expected, layout="001_07.hwr")) == expected


def test_two_collections_with_the_same_codes_are_asked_about(loaded):
    names = ["Task1/U1S1.TXT", "Task2/U1S1.TXT", "Task2/U1S21.TXT", "Task2/U2S1.TXT"]
    with pytest.raises(ReadError, match="The folders Task1, Task2 use the same subjects' codes"):
        loaded(*names, layout="U3S12.TXT")
    subjects = {
        each: loaded(*names, layout="U3S12.TXT", writers=each).table.subject for each in ("same", "apart")
    }
    assert list(subjects["same"]) == ["U1", "U1", "U1", "U2"]
    assert list(subjects["apart"]) == ["Task1-U1", "Task2-U1", "Task2-U1", "Task2-U2"]


def test_a_file_that_misses_the_pattern_gets_no_subject(loaded):
    dataset = loaded("all/P1_2.csv", "all/extra.csv", pattern="{subject}_{session}")
    assert (list(dataset.table.subject), dataset.problems[0].name) == (["P1"], "all/extra.csv")


@pytest.mark.parametrize("copy", ["a - Copy.csv", "a (1).csv", "Copy of a.csv", "a - Kopie.csv", "a 2.csv"])
def test_of_two_copies_the_original_is_kept(loaded, copy):
    dataset = loaded(content=dict.fromkeys([f"A/1/{copy}", "A/1/a.csv"], files.plain_csv()))
    assert list(dataset.table.file) == ["A/1/a.csv"]


def test_a_macs_names_and_no_break_spaces_give_one_subject_and_one_device(tmp_path):
    apart = unicodedata.normalize("NFD", "Müller 1")
    stand_in = "M" * len(apart.encode())  # so that zipfile does not mark the name as UTF-8
    table = "subject,session,device\nMüller\xa01,1,Slate\xa0Nine\n\u200bMüller 1,2,Slate  Nine\n"
    made = {
        f"{stand_in}/1/a.csv": files.plain_csv(),
        "Müller\xa01/2/a.csv": files.plain_csv(1),
        "t.csv": table,
    }
    (tmp_path / "a.zip").write_bytes(files.zipped(made).replace(stand_in.encode(), apart.encode()))
    dataset = load(tmp_path / "a.zip")
    assert dataset.table[["subject", "device"]].to_numpy().tolist() == [["Müller 1", "Slate Nine"]] * 2
    assert dataset.problems == []


def deflate64(name, data, size=None):
    inflate64 = pytest.importorskip("inflate64")
    packer, buffer = inflate64.Deflater(), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, packer.deflate(data) + packer.flush())
        entry = archive.filelist[0]
        entry.compress_type, entry.file_size, entry.CRC = 9, size or len(data), zlib.crc32(data)
    return buffer.getvalue()


def test_deflate64_is_read_but_not_past_the_size_that_it_states(tmp_path):
    (tmp_path / "a.zip").write_bytes(deflate64("A/1/a.csv", files.plain_csv()))
    assert list(load(tmp_path / "a.zip").table.subject) == ["A"]
    (tmp_path / "a.zip").write_bytes(deflate64("A/1/a.csv", bytes(10**7), size=100))
    assert "damaged" in str(load(tmp_path / "a.zip").problems[0])


def test_neighbours_vouch_for_a_file_with_a_harmless_oddity(loaded):
    svc = files.every_layout(9)["USER3_25.txt"][1]
    odd = {
        "A/1/first button.txt": svc.replace(b" 0\n", b" 1\n", 1),
        "A/1/no count.txt": files.every_layout(8)["USER3_25.txt"][1].partition(b"\n")[2],
    }
    dataset = loaded(
        *(f"A/1/{n}.txt" for n in range(3)), content=odd, layout="USER3_25.txt", labels="repeats"
    )
    assert (list(dataset.table.unit), dataset.problems) == (["mm"] * 5, [])
    alone = str(loaded(content={"A/1/a.txt": odd["A/1/first button.txt"]}).problems[0])
    assert "it is nearly SVC2004, but its first button is not 0" in alone


def test_a_refusal_names_the_layout_of_the_name(loaded):
    wide = files.counted(*files.pen(), files.pen()[0]).encode()
    cause = "its name is that of SVC2004, but it has 5 numbers where this layout has 4 or 7"
    assert cause in str(loaded(content={"U1S1.TXT": wide}).problems[0])


@pytest.mark.parametrize(
    "owner",
    [
        {"Participant": ["P04"] * 150},
        {"ID": np.arange(150) + 4711},
        {"id": np.arange(150) // 50, "event": ["down"] + ["move"] * 149},
        {"subject": ["P04"] * 150, "age": [71] * 150, "sex": ["f"] * 150},
    ],
)
def test_a_recording_with_an_id_column_is_no_table_and_its_columns_can_be_named(loaded, owner):
    resting = np.maximum(np.arange(150), 40)
    t, *others = files.pen()
    columns = owner | dict(
        zip(["Clock", "A", "B", "Load"], [t, *(each[resting] for each in others)], strict=True)
    )
    data = (",".join(columns) + "\n" + files.lines(*columns.values(), separator=",")).encode()
    assert not is_side_table(data)
    told = {"x": "a", "y": "b", "t": "clock", "pressure": len(columns)}
    assert list(loaded(content={"P04/1/a.csv": data}, columns=told).table.rate_hz) == [100]


def test_any_file_can_be_given_its_role(loaded):
    table = "Nummer;Gruppe\nA;x\nB;y\n"
    sent = {"A/1/readme.csv": files.plain_csv(), "gruppen.csv": table, "A/1/notes.txt": "to do"}
    answers = {"as_recordings": ["README.csv"], "as_tables": ["grup*"], "leave_out": ["*.txt"]}
    with pytest.raises(ReadError, match=r"Which column of gruppen\.csv holds the subjects' codes"):
        loaded(content=sent, **answers)
    assert list(loaded(content=sent, **answers, codes=["Nummer"]).table.gruppe) == ["x"]


@pytest.mark.parametrize(
    ("encoding", "text", "level"),
    [
        ("cp1250", "Kód;Pohlaví;Věk;skupina\nA;žena;61;těžká\nB;muž;70;kontrolní\n", "těžká"),
        ("cp1251", "Код;Пол;Возраст;skupina\nA;Ж;61;болезнь\nB;М;70;контроль\n", "болезнь"),
        ("utf-16", "Код\tПол\tВозраст\tskupina\nA\tЖ\t61\tболезнь\n", "болезнь"),
        ("utf-8", "Код,Пол,Возраст,skupina\nA,жен,61,болезнь\n", "болезнь"),
        ("cp1252", "subject;sex;age;skupina\nA;f;61;señal\nB;m;70;diagnóstico año\n", "señal"),
    ],
)
def test_tables_in_other_alphabets(loaded, encoding, text, level):
    dataset = loaded("A/1/a.csv", content={"t.csv": text.encode(encoding)})
    assert dataset.table[["sex", "age", "skupina"]].to_numpy().tolist() == [["female", 61, level]]
    assert any(level in str(each) for each in dataset.problems) == encoding.startswith("cp")


@pytest.mark.parametrize("code", ["Muñoz", "Hélène", "Genève", "Müller-Tromsø", "Dvořák", "Łódź"])
def test_a_few_names_are_enough_to_tell_the_code_page(loaded, code):
    table = f"subject,sex\n{code},f\n".encode("cp1250" if code[0] in "DŁ" else "cp1252")
    assert list(loaded(f"{code}/1/a.csv", content={"t.csv": table}).table.sex) == ["female"]


def test_a_code_page_can_be_named(loaded):
    sent = {"t.csv": "subject,sex,place\nA,f,è\n".encode("cp1252")}
    found = [loaded("A/1/a.csv", content=sent, encoding=each).table.place[0] for each in ("cp1252", "cp1250")]
    assert found == ["è", "č"]


def days(loaded, *dates, **answers):
    table = "subject,session,date\n" + "".join(f'A,{n},"{day}"\n' for n, day in enumerate(dates, 1))
    dataset = loaded("A/1/a.csv", "A/2/a.csv", content={"t.csv": table}, **answers)
    return dataset.table.elapsed_days.max(), [each.cause for each in dataset.problems]


@pytest.mark.parametrize(
    ("dates", "question", "order", "elapsed"),
    [
        (["24-03-05", "24-09-11"], "the day or the year", "year", 190),
        (["Tue 04/03/2003", "Wed 05/03/2003"], "the day or the month", "day", 1),
        (["10:30 04/03/2003", "11:00 05/03/2003"], "the day or the month", "month", 30),
        (["04.03.05", "05.03.05"], "the day, the month or the year", "year", 365),
    ],
)
def test_no_date_is_guessed(loaded, dates, question, order, elapsed):
    with pytest.raises(ReadError, match=f"does {question} come first"):
        days(loaded, *dates)
    assert days(loaded, *dates, dates=order) == (elapsed, [])


@pytest.mark.parametrize(
    "dates", [["24-Mar-05", "3 April 2005"], ["24. 3. 2005", "3. 4. 2005"], ["2005-03-24 10:11", "20050403"]]
)
def test_dates_that_need_no_question(loaded, dates):
    assert days(loaded, *dates) == (10, [])


def test_a_date_that_contradicts_the_given_order_is_refused(loaded):
    table = "subject,birth\nA,23/03/1951\nB,03/23/1951\nC,05/06/1960\n"
    problems = loaded("A/1/a.csv", content={"t.csv": table}, dates="day").problems
    assert [each.line for each in problems if "with the day first" in each.cause] == [3]


def test_a_session_with_recordings_has_taken_place(loaded):
    soon = datetime.date.today() + datetime.timedelta(30)
    assert days(loaded, "2020-01-01", soon)[1] == [f"the session's date, {soon}, lies in the future"]
    assert "future" not in str(days(loaded, "2020-01-01", "2020-01-02", soon))  # a plan
    assert "future" in str(days(loaded, "2020-01-01", "2020-01-02", "2162-01-01"))


def test_a_date_without_a_session_is_set_or_refused(loaded):
    table = "subject,date\nA,2024-03-05\nB,2024-03-06\nC,2024-03-07\n"
    dataset = loaded("A/1/a.csv", "B/1/a.csv", "B/2/a.csv", content={"t.csv": table})
    assert dataset.table.elapsed_days.notna().tolist() == [True, False, False]
    assert [each.line for each in dataset.problems if "sets nothing" in each.cause] == [3, 4]


def test_labels_spelt_in_several_ways_find_their_sessions(loaded):
    table = "subject,session,date\nA,1,2020-01-01\nA,V2,2020-01-11\nB,01,2020-01-01\nB,2,2020-01-21\n"
    dataset = loaded("A/1/a.csv", "A/2/a.csv", "B/1/a.csv", "B/2/a.csv", content={"t.csv": table})
    assert list(dataset.table.elapsed_days) == [0, 10, 0, 20]


def bdalab(writer, seed, **participant):
    document = json.loads(files.every_layout(seed)["bdalab.json"][1])
    meta = {"participant": {"id": writer, **participant}, "created_on": "2021-02-17, 10:11:12"}
    return json.dumps(document | {"meta_data": meta})


def test_what_a_file_says_of_its_writer_fills_gaps(loaded):
    sent = {
        "json/a.json": bdalab("Q1", 0, sex="male", birth_date="1951-02-01"),
        "json/b.json": bdalab("Q2", 1, sex="male", birth_date="junk"),
        "P3/1/c.json": bdalab("Q3", 2),
        "t.csv": "subject,sex\nQ2,f\n",
    }
    table = loaded(content=sent).table.fillna(0)
    assert table[["subject", "session", "sex", "age"]].to_numpy().tolist() == [
        ["P3", "1", "", 0],
        ["Q1", "2021-02-17", "male", 70],
        ["Q2", "2021-02-17", "female", 0],
    ]


def test_several_writers_under_one_subject_are_pointed_out(loaded):
    dataset = loaded(content={f"P3/1/{n}.json": bdalab(f"Q{n}", n, sex="male") for n in range(2)})
    assert "name several writers" in str(dataset.problems[0])
    assert set(dataset.table.sex) == {""}
