"""Whatever a study lacks, its pages and tables can be built."""

import zlib

import numpy as np
import pandas as pd
import pytest

from ageing import codebook, pages
from ageing.methods.statistics.analysis import analyse
from ageing.methods.statistics.options import AgeGroup, Options
from ageing.methods.statistics.robustness import compare_cutoffs
from ageing.runs import as_choices
from sigstudy.runs.models import Run
from sigstudy.runs.storage import save_table
from sigstudy.studies.models import Study
from tests.ageing.statistics.tables import KEYS, study


def ragged_study(rng):
    days = np.sort(rng.choice([0, 0, 30, 400], rng.integers(1, 5)))
    table = study(rng.choice([1, 3, 6, 14, 25]), days, rng.integers(1, 4), seed=rng.integers(99))
    visit = table.groupby(["subject", "session"]).ngroup().to_numpy()

    def some_visits():
        return (rng.random(visit.max() + 1) < rng.choice([0, 0, 0.3, 0.8, 1]))[visit]

    for column in ["day", "age", *rng.choice(KEYS, 3)]:
        table[column] = table[column].mask(some_visits())
    table = table.drop(columns=rng.choice(KEYS, 20))  # which also halves the time
    table[rng.choice(KEYS)] = some_visits().astype(float)
    return table.assign(
        session=table.session.mask(
            rng.random(len(table))[pd.factorize(table.subject)[0]] < rng.choice([0, 0.3, 1]),
            table.subject + table.session,
        ),
        session_id=visit,
        subject_id=1,
        device=np.where(some_visits(), "A", np.where(some_visits(), "B", "")),
        rate_hz=np.where(some_visits(), 100, 200),
        unit=np.where(some_visits(), "px", "mm"),
        fit=np.where(some_visits() & (table.order == 0), "poor", "good"),
    )[~some_visits() | (table.session == "S1")]


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("seed", range(12))
def test_every_result_is_a_number_or_a_sentence(db, seed):
    rng = np.random.default_rng(seed)
    groups = (AgeGroup(18, 20), AgeGroup(21, 30), AgeGroup(60, 120))[: rng.integers(1, 4)]
    options = Options(baseline=rng.choice(["", "S2"]), groups=groups, device=rng.choice(["", "", "A"]))
    analysis = analyse(ragged_study(rng), options)
    run = Run.objects.create(study=Study.objects.create(), revision=0, settings=as_choices(options))
    for name, made in analysis.tables.items():
        save_table(run, name, made)
    pages.draw_pages(run)
    for page in run.pages.all():
        assert b'"nan' not in zlib.decompress(page.data).lower(), page.name
    for tests in analysis.tests.values():
        assert (tests.p_adjusted.notna() != (tests.note != "")).all()
    for name, described in codebook.files(analysis).items():
        assert all(column.description for column in described.from_frame(name, analysis.tables[name]).columns)
    assert set(compare_cutoffs({6: analysis.tests, 10: analysis.tests}, 10).verdict) <= {"", "holds"}
