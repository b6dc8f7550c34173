import csv
import io
import json

import numpy as np
import pytest

from sigstudy.results.charts import make_chart
from sigstudy.results.tables import csv_text


def cells(*row):
    return list(csv.reader(io.StringIO(csv_text(["column"], [row]), newline="")))[1]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_text_that_a_spreadsheet_would_run_is_quoted(text):
    assert cells(text) == [f"'{text}"]


def test_numbers_and_ordinary_text_are_untouched():
    assert cells(-1.5, np.float64(0.1), "007", 'a,"b"\nc', None, np.nan) == [
        "-1.5",
        "0.1",
        "007",
        'a,"b"\nc',
        "",
        "",
    ]


def test_a_chart_is_strict_json():
    trace = {"x": np.arange(2), "y": np.array([np.nan, np.inf]), "width": np.float32(0.5)}
    chart = make_chart("name", "Title", [trace], {}, columns=["x"], rows=[[0], [1]])
    assert json.loads(json.dumps(chart, allow_nan=False))["data"] == [
        {"x": [0, 1], "y": [None, None], "width": 0.5}
    ]
