import os

import pytest


def need(available, what):
    """Skip for want of an outside thing, unless this run (as in CI) must have them all."""
    if available:
        return
    if os.environ.get("SIGSTUDY_TEST_REQUIRE_ALL"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")
