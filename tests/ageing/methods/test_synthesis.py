import zipfile
from collections import Counter

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from scipy import stats

from ageing.methods.model import peak_times
from ageing.methods.synthesis import Cohort, write_cohort
from ageing.methods.synthesis.files import cohort_files
from sigstudy.pen.collection import read_collection


def test_default_cohort_has_the_papers_design():
    people = Cohort().people()
    ages = np.array([(p.dates[0] - p.birth_date).days / 365.25 for p in people]).astype(int)
    assert Counter(len(p.dates) for p in people) == {6: 29, 1: 51}
    assert ((ages >= 18) & (ages <= 21)).sum() == 28
    assert ((ages >= 59) & (ages <= 72)).sum() == 23
    assert [round((day - people[0].dates[0]).days / 30.44) for day in people[0].dates] == [0, 2, 4, 6, 12, 15]


def test_signatures_are_as_long_as_real_ones_and_well_formed():
    samples = list(Cohort(subjects=30, sessions=1, signatures=1, forgeries=1))
    genuine = [sample for sample in samples if sample.genuine]
    assert 2 < np.median([sample.signature.duration for sample in genuine]) < 3
    assert 20 <= np.median([len(sample.strokes) for sample in genuine]) <= 30
    assert any(len(sample.signature.pen_strokes) > 1 for sample in genuine)
    for sample in samples:
        signature = sample.signature
        assert signature.pen_down[[0, -1]].all()
        assert np.array_equal(signature.pen_down, signature.pressure > 0)
        assert (np.diff(peak_times(sample.strokes)) > 0).all()


def test_a_smaller_cohort_is_part_of_a_larger_one():
    small = dict(cohort_files(Cohort(subjects=2, sessions=2, signatures=2, forgeries=1)))
    large = dict(cohort_files(Cohort(subjects=3, sessions=8, signatures=3, forgeries=2)))
    del small["README.md"]
    for name, text in small.items():
        assert set(text.splitlines()) <= set(large[name].splitlines())
    assert small["SYN001/2/genuine-02.csv"] == large["SYN001/2/genuine-02.csv"]
    other = dict(cohort_files(Cohort(subjects=1, sessions=1, signatures=1, seed=1)))
    assert other["SYN001/1/genuine-01.csv"] != small["SYN001/1/genuine-01.csv"]


def true_means(cohort):
    """(subjects, sessions, 3): the number of strokes, mean Δt0 and mean μ."""
    rows = [(len(s.strokes), np.diff(s.strokes[:, 0]).mean(), s.strokes[:, 4].mean()) for s in cohort]
    return np.reshape(rows, (cohort.subjects, cohort.sessions, 3))


@pytest.mark.parametrize("ageing", [True, False])
def test_ageing_is_planted_in_the_papers_directions_or_not_at_all(ageing):
    means = true_means(Cohort(subjects=45, signatures=1, forgeries=0, ageing=ageing))
    over_time = stats.ttest_rel(means[:, -1], means[:, 0]).statistic
    older_against_young = stats.ttest_ind(means[1::3, 0], means[0::3, 0]).statistic
    for statistic in (over_time, older_against_young):
        if ageing:
            assert (statistic * [1, -1, -1] > 3).all()
        else:
            assert (np.abs(statistic) < 3).all()


@pytest.mark.parametrize("name", ["cohort", "cohort.zip"])
def test_written_files_read_back_as_they_were_made(tmp_path, name):
    call_command("synthesize", out=tmp_path / name, subjects=2, sessions=2, signatures=2, forgeries=1)
    made = {sample.name: sample for sample in Cohort(subjects=2, sessions=2, signatures=2, forgeries=1)}
    entries = list(read_collection(tmp_path / name))
    assert len(entries) == len(made) == 10
    for entry in entries:
        sample = made[entry.name]
        assert (entry.identity.subject, entry.identity.genuine) == (sample.subject, sample.genuine)
        assert entry.signature.recording.synthetic
        for channel in ("t", "x", "y", "pen_down", "pressure", "azimuth", "altitude"):
            assert np.allclose(getattr(entry.signature, channel), getattr(sample.signature, channel))


def test_every_file_says_that_it_is_synthetic_and_zips_repeat(tmp_path):
    for name, processes in (("a.zip", 1), ("b.zip", 2)):
        write_cohort(Cohort(subjects=33, sessions=1, signatures=1, forgeries=1), tmp_path / name, processes)
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert all(archive.read(name).startswith(b"# synthetic") for name in archive.namelist())


def test_bad_requests_are_refused_and_nothing_is_overwritten(tmp_path):
    (tmp_path / "precious.csv").write_text("kept")
    with pytest.raises(CommandError, match="already exists"):
        call_command("synthesize", out=tmp_path, subjects=1)
    with pytest.raises(CommandError, match="subjects must be at least 1"):
        call_command("synthesize", out=tmp_path / "new", subjects=0)
    assert [path.name for path in tmp_path.iterdir()] == ["precious.csv"]


def test_its_csv_files_are_ascii_and_so_need_no_byte_order_mark():
    files = cohort_files(Cohort(subjects=2, sessions=2, signatures=1, forgeries=1))
    assert {text.isascii() for name, text in files if name.endswith(".csv")} == {True}
