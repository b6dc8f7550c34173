"""The rules of an export for sharing, on tables made by hand."""

import pytest

from sigstudy.pen.variables import Kind, Variable
from sigstudy.results.sharing.disguise import REMOVED, Disguise
from sigstudy.results.sharing.rules import Holds
from sigstudy.results.sharing.tables import shared_table
from sigstudy.results.sharing.variables import harmless_levels, treatment
from sigstudy.results.tables import Described

INPUTS = {
    "subject": ["ANN", "ANN", "BOB", "CAT", "DAN"],
    "session": ["pre", "post", "pre", "2019-07-14", "pre"],
    "compared_as": ["pre", "post", "pre", "2019-07-14", "pre"],
    "session_order": [0, 1, 0, 0, 0],
    "wave": [1, 2, 1, 0, 1],
    "task": ["signature", "Ann’s poem", "signature", "signature", "signature"],
    "device": ["Ann’s iPad"] * 5,
    "age": [88.4, 93.4, 40.9, None, 90.7],
    "group": ["control", "control", "control", "twin of Ann", "control"],
    "age_at_onset": [80.5, 80.5, 30.5, None, None],
    "year": [1931, 1931, 1979, 1980, 999],
}
KINDS = {"group": Kind.CATEGORY, "age_at_onset": Kind.NUMBER, "year": Kind.NUMBER}
VARIABLES = {name: Variable(name, name, kind, "subject") for name, kind in KINDS.items()}
DISGUISE = Disguise([INPUTS], VARIABLES)


def shared(name, header, *rows):
    table = shared_table(Described("").table(name, header.split(), rows), DISGUISE, VARIABLES, None)
    return [dict(zip((column.name for column in table.columns), row, strict=True)) for row in table.rows]


def test_sessions_keep_their_order_and_nothing_adds_up_to_an_age_over_90():
    rows = shared("sessions", " ".join(INPUTS), *zip(*INPUTS.values(), strict=True))
    codes = [row.pop("subject") for row in rows]
    assert codes == sorted(codes)
    of = {
        old: [row for code, row in zip(codes, rows, strict=True) if code == DISGUISE.cell(Holds.SUBJECT, old)]
        for old in INPUTS["subject"]
    }
    assert [list(row.values()) for row in of["ANN"] + of["BOB"] + of["CAT"]] == [
        ["1", "1", "signature", "device-1", 90, "control", None],
        ["2", "2", "task-1", "device-1", 90, "control", None],
        ["1", "1", "signature", "device-1", 40, "control", 30],
        ["other-1", "other-1", "signature", "device-1", None, "level-1", None],
    ]


def test_an_unknown_column_or_an_unexpected_value_is_not_shared():
    rows = shared("drift", "n added_later estimate session group", [3, 19310704, "ANN", "unheard of", "ANN"])
    assert rows == [{"n": 3, "estimate": None, "session": None, "group": None}]


def test_a_row_about_a_variable_follows_that_variable():
    rows = shared(
        "participants",
        "variable group characteristic level mean sd median lowest highest",
        ["", "all", "age", "", 73.3, 28.1, 90.7, 40.9, 93.4],
        ["age", "30–95", "age", "", 64.7, 33.6, 64.7, 40.9, 88.4],
        ["group", "twin of Ann", "age_at_onset", "", 30.5, None, 30.5, 30.5, 30.5],
        ["group", "control", "device", "Ann’s iPad", *[None] * 5],
        ["", "all", "years_followed", "", 2.5, 3.5, 2.5, 0, 5],
        ["", "all", "year", "", 1963, 28, 1979, 1931, 1980],
        ["year", "1931", "subjects", "", *[None] * 5],
    )
    assert [list(row.values()) for row in rows] == [
        [None, "all", "age", None, None, None, 90, 40, 90],
        ["age", "30+", "age", None, 64, 33, 64, 40, None],
        ["group", "level-1", "age_at_onset", None, 30, None, 30, 30, 30],
        ["group", "control", "device", "device-1", *[None] * 5],
        [None, "all", "years_followed", None, 2.5, 3.5, 2.5, 0, 5],
    ]
    [row] = shared("compared_subjects", "subject variable value", ["ANN", "age", 88.4])
    assert row["value"] == 90


@pytest.mark.parametrize(
    ("test", "contrast", "expected"),
    [
        ("drift", "post against pre", "2 against 1"),
        ("age_groups", "92–95 against 85–91", "90+ against 85+"),
        ("age_groups", "59–72 against 18–21", "59–72 against 18–21"),
        ("variability", "between subjects", "between subjects"),
        ("comparisons", "group twin of Ann against control", "group level-1 against control"),
        ("rate_comparisons", "age_at_onset", "age_at_onset"),
        ("within_comparisons", "year", REMOVED),
        ("added_later", "of ANN", REMOVED),
    ],
)
def test_contrasts(test, contrast, expected):
    assert shared("cutoffs", "test contrast", [test, contrast])[0]["contrast"] == expected


@pytest.mark.parametrize(
    ("label", "kind", "values", "expected"),
    [
        ("MoCA", Kind.NUMBER, [24, 30], Holds.NUMBER),
        ("dosage", Kind.NUMBER, [100, 2000], Holds.NUMBER),
        ("OnsetAge", Kind.NUMBER, [93], Holds.AGE),
        ("age in months", Kind.NUMBER, [1116], None),
        ("age band", Kind.CATEGORY, ["91-95"], None),
        ("seen", Kind.NUMBER, [44256, 44300], None),
        ("Patient no.", Kind.NUMBER, [12, 13], None),
        ("moca_2021_03_04", Kind.NUMBER, [24], None),
        ("ledd_2023", Kind.NUMBER, [400], Holds.NUMBER),
        ("no_of_meds", Kind.NUMBER, [2], Holds.NUMBER),
        ("steps", Kind.NUMBER, [10234, 12001], Holds.NUMBER),
        ("diagnosis_code", Kind.CATEGORY, ["G20"], Holds.LEVEL),
        ("fallnummer", Kind.NUMBER, [4711], None),
        ("wohnort", Kind.CATEGORY, ["Bonn"], None),
        ("ageonset", Kind.NUMBER, [93], Holds.AGE),
        ("lebensalter", Kind.NUMBER, [93], Holds.AGE),
        ("history", Kind.TEXT, ["fell"], None),
    ],
)
def test_variables_go_by_heading_and_values(label, kind, values, expected):
    assert treatment(Variable(label.lower(), label, kind, "subject"), values) is expected


def test_a_common_level_is_still_hidden_if_it_may_be_a_date_or_a_remark():
    levels = ["stage 2", "3/4/21", "4 March", "2021", "came with her daughter, who lives next door"]
    assert harmless_levels((subject, level) for subject in "abc" for level in levels) == {"stage 2"}
