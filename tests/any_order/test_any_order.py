"""Whatever is done to a study, in whatever order, it equals one built directly from the surviving facts.

With SIGSTUDY_TEST_EXAMPLES=500 it tries that many new histories in place of the seeded ones.
"""

import os

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.any_order.machine import AnyOrder

EXAMPLES = int(os.environ.get("SIGSTUDY_TEST_EXAMPLES", "0"))


def test_any_order():
    chosen = settings(
        max_examples=EXAMPLES or 6,
        stateful_step_count=40,
        derandomize=not EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # a history takes seconds, so shrinking one would take an hour
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(AnyOrder if EXAMPLES else seed(2)(lambda: AnyOrder()), settings=chosen)
