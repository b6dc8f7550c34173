"""Tasks, age groups that fit, and individual change."""

import numpy as np
import pandas as pd
import pytest

from ageing.methods import AgeGroup, analyse
from tests.ageing.statistics.tables import row, study


def test_a_second_task_is_never_pooled_with_the_first():
    signatures = study()
    spirals = study(signatures=1, seed=1).query("day > 0").assign(task="spiral", duration=50.0)
    both = pd.concat([signatures.assign(task="signature"), spirals])
    analysis, alone = analyse(both), analyse(signatures)
    assert analysis.tasks == ["signature", "spiral"]
    assert analysis.family_size > alone.family_size
    assert not any(table.finding.any() for table in analysis.tests.values())
    assert analysis.of_task("signature").tables["drift"].p.equals(alone.tables["drift"].p)
    assert analysis.of_task("spiral").baseline == "S2"
    only = analyse(both, task="Spiral")
    assert set(only.tables["drift"].task) == {"spiral"}
    assert only.tables["inputs"].left_out.value_counts().to_dict() == {"another task": 144, "": 24}


@pytest.mark.parametrize(
    ("ages", "groups"),
    [
        (np.arange(60, 80), ["60–69", "70–79"]),
        (np.arange(48) // 8 + 8, ["8–9", "10–11", "12–13"]),
        (np.repeat([20, 40, 65], 6), ["18–21", "59–72"]),
        (np.full(20, 70), ["18–21", "59–72"]),
    ],
)
def test_age_groups_are_chosen_where_the_papers_do_not_fit(ages, groups):
    table = study(subjects=len(ages), days=(0,), signatures=1).assign(age=ages + 0.5)
    assert analyse(table).tables["age_group_bounds"].group.tolist() == groups
    asked = analyse(table, groups=(AgeGroup(1, 2), AgeGroup(3, 4)))
    assert asked.tables["age_group_bounds"].group.tolist() == ["1–2", "3–4"]


@pytest.mark.parametrize("days", [(0, 365), (0, 100, 365, 700)])
def test_whoever_changes_ranks_first_and_about_one_in_twenty_of_the_rest_is_marked(days):
    table = study(subjects=60, days=days)
    table["mu"] += (table.subject == "P7") * 1.5 * table.day / 365.25
    changes = analyse(table).tables["individual_changes"]
    found = row(changes, subject="P7", parameter="mu")
    own = table[table.subject == "P7"]
    assert found.estimate == pytest.approx(np.polyfit(own.day / 365.25, own.mu, 1)[0])
    assert found.reliable and found.z == changes.z.abs().max()
    assert 0.02 < changes.reliable[changes.parameter != "mu"].mean() < 0.07


def test_the_same_change_counts_for_less_in_someone_unsteady():
    table = study(subjects=30, signatures=8)
    wobble = np.where(table.order % 2, 1.0, -1.0) * (table.subject == "P1")
    table["mu"] += table.subject.isin(["P0", "P1"]) * 0.6 * table.day / 365.25 + wobble
    changes = analyse(table).tables["individual_changes"].query("parameter == 'mu'").set_index("subject")
    assert (changes.reliable["P0"], changes.reliable["P1"]) == (True, False)


def test_rates_that_have_nothing_to_do_with_age_are_seldom_said_to():
    table, said = study(subjects=20, days=(0,), signatures=1)[["subject", "session", "mu"]], 0
    for rng in map(np.random.default_rng, range(20)):
        confounds = analyse(
            table.assign(age=rng.uniform(20, 80, 20), rate_hz=rng.uniform(60, 130, 20))
        ).tables["confounds"]
        said += (confounds["with"] == "age").any()
    assert said <= 3
