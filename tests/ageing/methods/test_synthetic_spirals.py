from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ageing.methods import FitSettings
from ageing.methods.outcome import try_fit
from ageing.methods.synthesis import Cohort
from ageing.methods.synthesis.files import cohort_files

DEMO = Cohort(clinical=True)


def test_a_clinical_cohort_only_adds_to_the_plain_one():
    design = Cohort(subjects=2, sessions=2, signatures=1, forgeries=1)
    plain, clinical = dict(cohort_files(design)), dict(cohort_files(replace(design, clinical=True)))
    assert {name for name in plain if plain[name] != clinical[name]} == {
        "subjects.csv",
        "sessions.csv",
        "README.md",
    }
    added = {
        f"SYN00{subject}/{session}/spiral-0{n}.csv" for subject in "12" for session in "12" for n in "12"
    }
    assert clinical.keys() - plain.keys() == added
    assert all(text.startswith("# synthetic") for text in clinical.values())
    assert "birth_date,sex,hand,group\n" in clinical["subjects.csv"]
    assert "date,device,moca\n" in clinical["sessions.csv"]
    assert clinical["README.md"].partition("## True")[2] == plain["README.md"].partition("## True")[2]


def test_groups_are_balanced_and_a_larger_cohort_changes_no_group_or_score():
    people = DEMO.people()
    counts = Counter((person.group, person.sex) for person in people)
    assert len(counts) == 4 and max(counts.values()) - min(counts.values()) <= 2
    born = {group: np.mean([p.birth_date.year for p in people if p.group == group]) for group, _ in counts}
    assert abs(born["patient"] - born["control"]) < 1
    small, large = (Cohort(subjects=n, sessions=n, clinical=True).people() for n in (4, 9))
    assert [(p.group, p.scores) for p in small] == [(p.group, p.scores[:4]) for p in large[:4]]


@pytest.mark.parametrize("ageing", [True, False])
def test_the_spirals_fit_well_and_show_what_is_planted_or_nothing(ageing):
    cohort, rows = Cohort(subjects=16, sessions=6, clinical=True, ageing=ageing), []
    for person in cohort.people():
        first, *_, last = cohort.spirals(person)
        before, after = (try_fit(sample.signature, FitSettings()) for sample in (first, last))
        assert (before.quality, after.quality) == ("good", "good")
        change = {
            f"{key}_change": np.log(after.measures[key] / before.measures[key])
            for key in ("size", "duration")
        }
        facts = {"patient": person.group == "patient", "score": person.scores[0]}
        rows.append(
            {**before.measures, **change, **facts, "score_change": person.scores[-1] - person.scores[0]}
        )
    table = pd.DataFrame(rows)
    planted = [
        (table.patient, table.tremor_power),
        (table.patient, table.spiral_deviation),
        (table.patient, -table.size_change),
        (table.score, -table.duration),
        (table.score_change, -table.duration_change),
    ]
    p = np.array([stats.pearsonr(x.astype(float), y, alternative="greater").pvalue for x, y in planted])
    assert (p < 0.02).all() if ageing else (p > 0.02).all(), p
