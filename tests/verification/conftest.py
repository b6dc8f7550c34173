from dataclasses import replace

import pytest

from sigstudy.extensions import RUN_KINDS


@pytest.fixture(autouse=True)
def no_ageing_analysis(monkeypatch):
    """Verification reads none of its results."""
    monkeypatch.setitem(RUN_KINDS, "ageing", replace(RUN_KINDS["ageing"], default_settings=""))
