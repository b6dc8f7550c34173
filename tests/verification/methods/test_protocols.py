from itertools import count

import pytest

from verification.methods import Design, Record, default_design, plan


def study(shapes, forgeries=0):
    """`shapes` maps each subject to the number of genuine signatures in each session."""
    ids, records = count(), []
    for subject, sizes in shapes.items():
        for session, size in enumerate(sizes):
            records += [Record(next(ids), subject, True, session, n, 10.0 * session) for n in range(size)]
        records += [Record(next(ids), subject, False, 0, n) for n in range(forgeries)]
    return records


MANY = study({f"S{n}": [10, 10] for n in range(40)}, forgeries=20)


def test_cross_session_is_the_official_svc2004_protocol():
    tasks = plan(MANY, Design()).tasks
    assert len(tasks) == 40
    for task in tasks:
        own = [r for r in MANY if r.subject == task.subject]
        assert [trial.template.trial for trial in task.trials] == list(range(1, 11))
        assert len({trial.template.references for trial in task.trials}) > 5
        for template, genuine in task.trials:
            assert len(set(template.references)) == 5
            assert set(template.references) <= {r.id for r in own[:10]}
            assert genuine == tuple(r.id for r in own[10:20])
        assert task.skilled == tuple(r.id for r in own[20:])
        assert len({MANY[id].subject for id in task.random} - {task.subject}) == len(task.random) == 20
        assert all(MANY[id].genuine for id in task.random)


def test_mixed_tests_on_all_that_is_not_a_reference():
    trials = plan(MANY, Design("mixed")).tasks[0].trials
    for template, genuine in trials:
        assert sorted(template.references + genuine) == list(range(20))
    assert {MANY[id].session for trial in trials for id in trial.template.references} == {0, 1}


def test_first_follows_the_order_of_signing_across_sessions():
    (task,) = plan(reversed(study({"A": [4, 4]})), Design("first")).tasks
    assert [(trial.template.references, trial.genuine) for trial in task.trials] == [
        ((0, 1, 2, 3, 4), (5, 6, 7))
    ]
    assert task.random == ()


def test_the_seed_decides_the_draws():
    assert plan(MANY, Design(seed=1)) == plan(MANY[::-1], Design(seed=1))
    assert plan(MANY, Design(seed=1)).tasks[0].trials != plan(MANY, Design(seed=2)).tasks[0].trials


def test_a_new_session_changes_only_its_subjects_task():
    added = [Record(9000 + n, "S7", True, 2, n) for n in range(3)]
    before, after = (plan(records, Design(ageing=True)).tasks for records in (MANY, MANY + added))
    changed = {old.subject for old, new in zip(before, after, strict=True) if old.key != new.key}
    assert changed == {"S7"}


def test_those_who_cannot_be_enrolled_are_told_why():
    planned = plan(study({"ok": [5, 1], "few": [2, 2], "once": [9], "late": [3, 9], "none": []}, 1), Design())
    assert [task.subject for task in planned.tasks] == ["ok"]
    assert planned.not_enrolled == {
        "few": "needs 6 genuine signatures (5 to enrol, 1 to test) and has 4",
        "none": "needs 6 genuine signatures (5 to enrol, 1 to test) and has 0",
        "once": "has genuine signatures from only one session",
        "late": "needs 5 genuine signatures in the first session and has 3",
    }
    assert len(planned.tasks[0].random) == 2 + 6 + 3


@pytest.mark.parametrize(
    ("sizes", "protocol", "references"),
    [([10, 10], "cross-session", 5), ([4, 4, 15], "cross-session", 4), ([12], "mixed", 5), ([2], "mixed", 1)],
)
def test_the_default_suits_the_study(sizes, protocol, references):
    records = study(dict.fromkeys("ABC", sizes))
    design = default_design(records)
    assert (design.protocol, design.references) == (protocol, references)
    assert not plan(records, design).not_enrolled


def test_an_empty_study_has_an_empty_plan():
    assert plan([], default_design([])).tasks == []


def test_templates_are_updated_only_from_earlier_sessions():
    (task,) = plan(study({"A": [3, 3, 0, 1, 1]}), Design(references=2, ageing=True)).tasks
    found = {(t.policy, t.step, t.days): (t.references, genuine) for t, genuine in task.trials if t.policy}
    assert found["fixed", 0, 0] == found["growing", 0, 0] == found["sliding", 0, 0] == ((0, 1), (2,))
    assert found["sliding", 1, 10] == ((1, 2), (3, 4, 5))
    assert found["fixed", 4, 40] == ((0, 1), (7,))
    assert found["growing", 4, 40] == ((0, 1, 2, 4, 5, 6), (7,))
    assert found["sliding", 4, 40] == ((5, 6), (7,))


@pytest.mark.parametrize(("sessions", "most"), [(2, 10), (3, 15), (4, 15), (300, 15)])
def test_a_full_growing_template_keeps_its_enrolment_and_the_latest_additions(sessions, most):
    (task,) = plan(study({"A": [15] * sessions}), Design(ageing=True)).tasks
    grown = [template.references for template, _ in task.trials if template.policy == "growing"]
    added = [id for id in range(15 * (sessions - 1)) if id % 15 >= 10]
    assert len(grown) == sessions
    assert grown[-1] == (0, 1, 2, 3, 4, *added[5 - most :])
    assert max(map(len, grown)) == most


@pytest.mark.parametrize("bad", [{"protocol": "x"}, {"references": 0}, {"trials": 101}, {"seed": -1}])
def test_a_bad_design_is_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Design(**bad)
