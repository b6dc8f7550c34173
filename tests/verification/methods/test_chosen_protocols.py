"""Lists of comparisons, and sessions of the user's choice."""

from dataclasses import replace

import pytest

from tests.verification.methods.test_own_matchers import by_duration
from verification.methods import evaluate

A, B = "SYN001", "SYN002"
FOUR = [f"{A}/1/genuine-0{n}.csv" for n in range(1, 5)]
TESTED = [(f"{A}/2/genuine-01.csv", 0), (f"{A}/1/forgery-01.csv", 1), (f"{B}/1/genuine-02.csv", 1)]


@pytest.fixture
def listed(dataset, tmp_path):
    def run(text, data=dataset, truth=None, encoding="utf-8"):
        (tmp_path / "list.txt").write_text(text, encoding, newline="")
        (tmp_path / "truth.txt").write_text(truth or "")
        files = {"comparisons": tmp_path / "list.txt", "truth": truth and tmp_path / "truth.txt"}
        return evaluate(data, by_duration, **files)

    return run


@pytest.mark.parametrize(
    "spell",
    [
        lambda rows: "".join(" ".join(row) + "\n" for row in rows),
        lambda rows: "".join("  ".join(row[:-1]) + "\r\n\r\n" for row in rows),
        lambda rows: (
            "My protocol\nr1;r2;r3;r4;questioned;label\n" + "\n".join(";".join(row).upper() for row in rows)
        ),
        lambda rows: "\n".join("\t".join(row).replace(".csv", "").replace("/", "\\") for row in rows),
        lambda rows: "\n".join(
            ",".join([*(f"/data/{each}" for each in row[:-1]), row[-1], ""]) for row in rows
        ),
        lambda rows: (
            "n,label,probe,references,note\n"
            + "\n".join(f"{n},{row[5]}.0,{row[4]},{'|'.join(row[:4])},fine" for n, row in enumerate(rows))
        ),
        lambda rows: "\n# test of more\nr1 r2 r3 r4 questioned label\n".join(" ".join(row) for row in rows),
    ],
    ids=[
        "4vs1",
        "no labels",
        "a spreadsheet",
        "no extensions",
        "longer paths",
        "another order",
        "joined files",
    ],
)
def test_a_list_is_scored_line_by_line(listed, spell):
    result = listed(spell([[*FOUR, file, str(label)] for file, label in TESTED]))
    scores = result.tables["listed_scores"]
    assert scores[["file", "kind"]].to_numpy().tolist() == [
        [file, kind] for (file, _), kind in zip(TESTED, ["genuine", "skilled", "random"], strict=True)
    ]
    assert (result.tables["references"].file.tolist(), set(scores.references)) == (FOUR, {"|".join(FOUR)})
    assert result.design.description == "listed comparisons protocol, 4 references"
    assert result.tables["verification_rates"].n_forged.tolist() == [1, 1]


def test_nameless_files_get_their_writers_from_the_list_and_its_truth(dataset, listed):
    names = {file: f"signature{n:04}.txt" for n, file in enumerate(dataset.table.file)}
    nameless = replace(
        dataset, table=dataset.table.assign(file=[*names.values()], subject="all", genuine=True)
    )
    pairs = [
        *((FOUR[0], file) for file, _ in TESTED),
        (FOUR[1], TESTED[0][0]),
        (TESTED[2][0], f"{B}/2/genuine-01.csv"),
    ]
    text = "".join(f"{names[a]} {names[b]}\n" for a, b in pairs)
    with pytest.raises(ValueError, match="--truth"):
        listed(text, nameless)
    tables = listed(text, nameless, "0\n1\n1\n0\n0\n").tables
    assert tables["listed_scores"].kind.tolist() == ["genuine", "skilled", "random", "genuine", "genuine"]
    assert tables["scores"].groupby("subject").trial.max().tolist() == [2, 1]
    with pytest.raises(ValueError, match="2 labels for 5 comparisons"):
        listed(text, nameless, "0\n1\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{FOUR[0]} nobody.csv 0", "line 1: “nobody.csv” is not among"),
        (f"{FOUR[0]} SYN009/1/genuine-01.csv 0", "is not among"),
        (f"\n{FOUR[0]} genuine-01.csv 0", "line 2: “genuine-01.csv” could be"),
        (f"{FOUR[0]} {FOUR[1]} 2", "its label is 2"),
        (f"{FOUR[0]} 0", "references and a questioned file"),
        (f"{FOUR[0]} {TESTED[2][0]} {FOUR[1]} 0", "several subjects"),
        (
            "".join(f"{FOUR[0]} {file} {1 - label}\n" for file, label in TESTED),
            "calls most forgeries genuine",
        ),
        (f"{FOUR[0]},{FOUR[1]},,1", "references and a questioned file"),
        (f"{FOUR[0]} {FOUR[0]} 0", "other than itself"),
        (f"{FOUR[0]} {FOUR[1]} 0\n{FOUR[0]} {FOUR[1]} 1", "line 2: line 1 has the same files"),
        (f"{TESTED[1][0]} {FOUR[0]} 1", "a forgery as a reference"),
        ("", "lists no comparison"),
    ],
)
def test_a_bad_list_is_refused(listed, text, message):
    with pytest.raises(ValueError, match=message):
        listed(text)


@pytest.mark.parametrize(
    ("chosen", "enrolled", "tested"),
    [
        ({"enrol": ["2", "3"], "test": ["1"]}, {"2", "3"}, {"1"}),
        ({"enrol": ["2"]}, {"2"}, {"1", "3"}),
        ({"test": ["3"]}, {"1"}, {"3"}),
        ({"enrol": "2", "test": [2]}, {"2"}, {"2"}),
    ],
)
def test_any_sessions_enrol_and_test(dataset, chosen, enrolled, tested):
    tables = evaluate(dataset, by_duration, trials=3, **chosen).tables
    genuine, references = tables["scores"].query("kind == 'genuine'"), tables["references"]
    assert [set(each.file.str.split("/").str[1]) for each in (references, genuine)] == [enrolled, tested]
    assert genuine.merge(references, on=["subject", "trial", "file"]).empty


def test_sessions_that_cannot_be_had(dataset):
    with pytest.raises(ValueError, match="There are: 1, 2, 3"):
        evaluate(dataset, test=["4"])
    with pytest.raises(ValueError, match="no other protocol"):
        evaluate(dataset, protocol="mixed", test=["2"])
