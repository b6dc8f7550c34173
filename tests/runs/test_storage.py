import gzip
import json

import numpy as np
import pandas as pd
import pytest

from sigstudy.runs.models import Run
from sigstudy.runs.storage import load_table, save_table
from sigstudy.studies.models import Study


@pytest.mark.django_db
def test_a_table_comes_back_exactly_whole_or_in_part_and_is_plain_json():
    run = Run.objects.create(study=Study.objects.create(name="Study"), revision=0)
    frame = pd.DataFrame(
        {"id": [1, 2], "{a,\n}:": ["007", "two\nlines"], "x": [0.1 + 0.2, np.nan], "y": np.nan}
    )
    save_table(run, "table", frame)

    pd.testing.assert_frame_equal(load_table(run, "table"), frame, check_exact=True)
    assert list(load_table(run, "table", ["id", "x"])) == ["id", "x"]
    assert json.loads(gzip.decompress(run.tables.get().data))["x"] == [0.1 + 0.2, None]
