import numpy as np
import pandas as pd
import pytest

from sigstudy.runs.artifacts import load_frame, load_json, save_frame
from sigstudy.runs.models import Run
from sigstudy.studies.models import Study


@pytest.mark.django_db
def test_a_frame_comes_back_exactly_whole_in_part_or_as_lists():
    run = Run.objects.create(study=Study.objects.create(name="Study"), revision=0)
    frame = pd.DataFrame({"id": [1, 2], "{a,\n}:": ["007", "two\nlines"], "x": [0.1 + 0.2, np.nan]})
    save_frame(run, "table", frame)

    pd.testing.assert_frame_equal(load_frame(run, "table"), frame, check_exact=True)
    assert list(load_frame(run, "table", ["id", "x"])) == ["id", "x"]
    assert load_json(run, "table")["id"] == [1, 2]
