import codecs

import pandas as pd
import pytest

from sigstudy.pen.metadata.tables import read_tables
from sigstudy.results.charts import make_chart
from sigstudy.results.tables import Column, Table, TextFile
from sigstudy.results.writer import write_folder

ROWS = [["Zoë μ", "18–21"]]


@pytest.fixture
def out(tmp_path):
    table = Table("a.csv", "", [Column("subject", ""), Column("session", "")], ROWS)
    write_folder([table, TextFile("pyeer.txt", "", ["0.5"])], tmp_path, synthetic=False)
    return tmp_path


def test_csv_files_have_one_mark_and_other_files_none(out):
    written = {path.name: path.read_bytes() for path in out.iterdir()}
    assert written["a.csv"] == codecs.BOM_UTF8 + "subject,session\r\nZoë μ,18–21\r\n".encode()
    assert written["codebook.csv"].startswith(codecs.BOM_UTF8 + b"file,")
    assert written["pyeer.txt"] == b"0.5\n"


def test_a_charts_data_is_the_same_file(out):
    chart = make_chart("a", "", [], {}, columns=["subject", "session"], rows=ROWS)
    assert chart["csv"].encode() == (out / "a.csv").read_bytes()


def test_pandas_and_sigstudy_read_them_back(out):
    assert pd.read_csv(out / "a.csv").to_dict("records") == [{"subject": "Zoë μ", "session": "18–21"}]
    [table] = read_tables((out / "a.csv").read_bytes(), "a.csv")
    assert [[row.subject, row.session] for row in table.rows] == ROWS
