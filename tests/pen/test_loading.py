import subprocess
import sys

import pytest

from ageing.methods import analyse, measure
from sigstudy.pen import ReadError, load, read_bytes
from tests.pen import files
from verification.methods import evaluate

PRE_POST = ["A/pre/1.csv", "A/post/1.csv", "A/forgeries/1.csv"]


@pytest.fixture
def write(tmp_path):
    def written(*names, folder="cohort", **texts):
        contents = {name: files.plain_csv(seed) for seed, name in enumerate(names)}
        for name, data in (contents | {f"{name}.csv": text.encode() for name, text in texts.items()}).items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_bytes(data)
        return tmp_path / folder

    return written


def test_files_and_their_tables_become_one_dataset(write):
    cohort = write("A/2/b.csv", "A/1/a.csv", "A/1/forgery.csv")
    people = write(
        folder="tables",
        people="ID;DOB;Sex\nA;23.11.1950;F\n",
        visits="subject,session,date,device\nA,1,2020-06-01,Intuos\nA,2,2021-06-01,\n",
    )
    dataset = load(cohort, people / "people.csv", people / "visits.csv")
    columns = ["file", "subject", "session", "kind", "elapsed_days", "age", "sex", "device"]
    assert dataset.table[columns].to_numpy().tolist() == [
        ["A/1/a.csv", "A", "1", "genuine", 0, 69.5, "female", "Intuos"],
        ["A/1/forgery.csv", "A", "1", "forgery", 0, 69.5, "female", "Intuos"],
        ["A/2/b.csv", "A", "2", "genuine", 365, 69.5 + 365 / 365.25, "female", ""],
    ]
    (signature,) = dataset.signatures(dataset.table.id[:1]).values()
    assert signature.digest == read_bytes(files.plain_csv(1), "a.csv").digest
    assert dataset.problems == []


def test_what_is_left_out_is_named_with_its_cause(write):
    cohort = write("A/1/a.csv", "loose.csv", bad="t,x,y\n0,1,oops\n", people="subject,age\nA,200\n")
    (cohort / "A/1/b.csv").write_bytes(files.plain_csv(0))
    dataset = load(cohort)
    assert dataset.table.file.tolist() == ["A/1/a.csv"]
    assert sorted(map(str, dataset.problems)) == [
        "A/1/b.csv: a copy of A/1/a.csv",
        "bad.csv, line 2: “oops” is not a number",
        "loose.csv: its name gives no subject (try --pattern)",
        "people.csv, line 2: 200 is impossible as an age",
    ]


def test_several_folders_keep_their_names(write):
    table = load(write("1/a.csv", folder="P1"), write("1/a.csv", "2/b.csv", folder="P2")).table
    assert table[["subject", "session"]].to_numpy().tolist() == [["P1", "1"], ["P2", "1"], ["P2", "2"]]


@pytest.mark.parametrize(
    ("answer", "tables"),
    [
        ({"order": ["pre", "post"]}, {}),
        ({}, {"visits": "subject,session,date\nA,post,2020-03-01\nA,pre,2020-01-01\n"}),
        ({}, {"schedule": "session,month\npost,6\npre,0\n"}),
    ],
)
def test_an_order_is_never_guessed_and_a_forgery_joins_the_first_session(write, answer, tables):
    with pytest.raises(ReadError, match=r"order of the sessions post, pre\..*--order"):
        load(write(*PRE_POST))
    table = load(write(*PRE_POST, **tables), **answer).table
    assert table[["session", "kind"]].to_numpy().tolist() == [
        ["pre", "forgery"],
        ["pre", "genuine"],
        ["post", "genuine"],
    ]


def test_an_ambiguous_date_is_never_guessed(write):
    cohort = write("A/1/a.csv", people="subject,session,birth_date,date\nA,1,04/09/1950,2020-06-15\n")
    with pytest.raises(ReadError, match="--dates day"):
        load(cohort)
    assert [load(cohort, dates=order).table.age.item() for order in ("day", "month")] == [69.7, 70.2]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"order": "pre,post"}, "list"),
        ({"subject": "A"}, "together"),
        ({"dates": "week"}, "day, month, year"),
    ],
)
def test_a_wrong_answer_is_refused(write, answer, cause):
    with pytest.raises(ValueError, match=cause):
        load(write("A/1/a.csv"), **answer)


def test_folders_of_one_name_stay_apart_and_one_given_twice_counts_once(write):
    cohort = write("A/v1/a.csv", "A/v2/a.csv", "B/v1/a.csv", "B/v2/a.csv")
    tables = [write(folder=year, people="subject,sex\nA,f\n") / "people.csv" for year in ("y1", "y2")]
    columns = ["file", "subject", "session"]
    for paths in sorted(cohort.glob("*/*")), [*sorted(cohort.glob("*")), *tables], [cohort, cohort / "A/.."]:
        assert load(*paths).table[columns].equals(load(cohort).table[columns])


def test_labels_that_look_alike_are_named_unless_an_order_tells_them_apart(write):
    cohort = write("A/day-7/a.csv", "B/day7/b.csv")
    assert "day-7 and day7 look like one session" in str(load(cohort).problems[0])
    assert load(cohort, order=["day-7", "day7"]).problems == []


def test_tables_that_miss_their_signatures_are_named(write):
    cohort = write("A/v1/a.csv", "B/v1/b.csv", people="subject,session,sex\na,v1,f\nB,V1,m\nC,v1,m\n")
    assert sorted(map(str, load(cohort).problems)) == [
        "A and a look like one person, but are separate subjects.",
        "Labels of the tables were matched to sessions: V1 is v1.",
        "The tables name subjects who have no recordings (2): a, C.",
    ]


def test_a_misspelt_order_names_the_label(write):
    with pytest.raises(ReadError, match="No session has the label psot"):
        load(write(*PRE_POST), order=["pre", "psot"])


def test_slips_of_type_are_named(write):
    cohort = write("A/1/a.csv")
    with pytest.raises(ValueError, match="are text"):
        load(cohort, subject=7, session=1)
    with pytest.raises(ValueError, match="is a list"):
        load(cohort, order={"pre", "post"})
    for function, wrong in (measure, cohort), (evaluate, load(cohort).table), (analyse, load(cohort)):
        with pytest.raises(TypeError, match="This takes"):
            function(wrong)


def test_the_analyses_need_no_django(write):
    code = f"""
import sys
from ageing.methods import analyse, measure
from sigstudy.pen import load
from verification.methods import evaluate
dataset = load({str(write("A/1/a.csv", "A/2/b.csv"))!r})
print(len(analyse(measure(dataset)).tables["sessions"]), len(evaluate(dataset, trials=1).tables["scores"]))
print("django" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["2", "1", "False"]
