import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from ageing.methods import FitSettings, fit, measuring, model
from ageing.methods.synthesis import Cohort, write_cohort
from sigstudy.pen import read


@pytest.fixture
def cohort(tmp_path):
    write_cohort(Cohort(subjects=2, sessions=1, signatures=3, forgeries=1), tmp_path / "cohort")
    return tmp_path / "cohort"


def test_tables_agree_with_python_and_a_bad_file_stops_nothing(cohort, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(measuring, "_BATCH", 2)
    (cohort / "SYN001/1/bad.csv").write_text("t,x,y\n" + "0,1,2\n" * 3 + "1,oops,3\n" + "2,1,2\n" * 5)
    with pytest.raises(CommandError, check=lambda error: error.returncode == 3):
        call_command("fit", str(cohort), "--out", str(tmp_path / "out"), "--cutoff", "8")

    printed = capsys.readouterr()
    assert "8 good. Files or rows left out: 1." in printed.out
    assert "bad.csv, line 5" in printed.err
    assert len(list((tmp_path / "out").iterdir())) == 3
    names = ("signatures", "strokes", "codebook")
    signatures, strokes, codebook = (pd.read_csv(tmp_path / f"out/{name}.csv") for name in names)
    assert signatures["subject"].tolist() == ["SYN001"] * 4 + ["SYN002"] * 4
    assert signatures["synthetic"].all()
    assert set(codebook["column"].dropna()) == {*signatures, *strokes}
    for row in signatures.itertuples():
        result = fit(read(cohort / row.file), FitSettings(cutoff_hz=8))
        assert (row.n_strokes, row.snr_db) == pytest.approx((len(result.strokes), result.snr_db))
        assert np.allclose(strokes.loc[strokes["file"] == row.file, list(model.COLUMNS)], result.strokes)


def test_a_file_without_a_clock_is_fitted_only_at_a_given_rate(cohort, tmp_path, capsys):
    signature = read(cohort / "SYN001/1/genuine-01.csv")
    file = tmp_path / "clockless.csv"
    pd.DataFrame({"x": signature.x, "y": signature.y}).to_csv(file, index=False)
    with pytest.raises(CommandError, match="No signature"):
        call_command("fit", str(file), "--out", str(tmp_path / "out"))
    assert "clockless.csv: it holds no times (give --rate)" in capsys.readouterr().err

    call_command("fit", str(file), "--out", str(tmp_path / "out"), "--rate", "50")
    [duration] = pd.read_csv(tmp_path / "out/signatures.csv")["duration"]
    assert duration == pytest.approx((len(signature.t) - 1) / 50)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "does not exist"),
        (["README.md"], "No signature"),
        ([".", "--cutoff", "0"], "between 4 and"),
        ([".", "--rate", "0"], "between 5 and"),
    ],
)
def test_refusals_leave_earlier_results_alone(cohort, tmp_path, arguments, message):
    (tmp_path / "signatures.csv").write_text("earlier")
    with pytest.raises(CommandError, match=message):
        call_command("fit", str(cohort / arguments[0]), *arguments[1:], "--out", str(tmp_path))
    assert (tmp_path / "signatures.csv").read_text() == "earlier"


def test_tasks_and_variables_are_columns_and_a_measure_keeps_its_name(tmp_path):
    write_cohort(Cohort(subjects=1, sessions=1, signatures=1, forgeries=0, clinical=True), tmp_path / "in")
    (tmp_path / "in/more.csv").write_text("subject,height\nSYN001,171.5\n")
    call_command("fit", str(tmp_path / "in"), "--out", str(tmp_path))
    signatures, strokes = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("signatures", "strokes"))
    assert sorted(signatures.task) == ["signature", "spiral", "spiral"]
    assert set(strokes.task) == {"signature", "spiral"}
    assert set(signatures.height_variable) == {171.5} and (signatures.height < 100).all()
    assert {"group", "moca"} <= set(signatures) & set(pd.read_csv(tmp_path / "codebook.csv")["column"])
