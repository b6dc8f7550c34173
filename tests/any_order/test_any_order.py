"""Whatever is done to a study, in whatever order, it equals one built directly from the surviving facts.

With SIGSTUDY_TEST_EXAMPLES=500 it tries that many new histories in place of the seeded ones.
"""

import os

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from tests.any_order.machine import AnyOrder

EXAMPLES = int(os.environ.get("SIGSTUDY_TEST_EXAMPLES", "0"))
SEEDED, STEPS = 6, 40


def test_any_order():
    chosen = settings(
        max_examples=EXAMPLES or 1,
        stateful_step_count=STEPS,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # a history takes seconds, so shrinking one would take an hour
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    if EXAMPLES:
        run_state_machine_as_test(AnyOrder, settings=chosen)
    else:
        chosen(given(st.none())(seeded_histories))()


def seeded_histories(_):
    """Hypothesis draws on the constants of whatever source is imported, so its own seed fixes no history."""
    for seed in range(SEEDED):
        machine = AnyOrder()
        try:
            machine.begin(seed=seed)
            for _ in range(STEPS):
                machine.equals_the_direct_study()
                machine.act(seed=0)
            machine.equals_the_direct_study()
        finally:
            machine.teardown()
