"""Time the whole product against its targets. Run it on an idle machine, from the checkout:

    uv run --extra test python -m benchmarks.product SVC2004-Task2.zip [--only PART ...]

It needs Chromium, and the `workers` part PostgreSQL and Redis, as the tests do. Without, a part is skipped.
"""

import argparse
import tempfile
from pathlib import Path

import pytest

from benchmarks.product import parts, years
from benchmarks.product.awkward_files import awkward_files
from benchmarks.product.long_series import long_series

PARTS = {
    "start": parts.first_start,
    "svc2004": parts.svc2004,
    "workers": parts.two_workers,
    "large": parts.large_study,
    "tenfold": parts.tenfold_study,
    "exclusions": years.exclusions,
    "erasure": years.erasure_during_backup,
    "series": long_series,
    "awkward": awkward_files,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("svc2004", type=Path, help="SVC2004-Task2.zip")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
arguments = parser.parse_args()
if not arguments.svc2004.is_file():
    parser.error(f"there is no file {arguments.svc2004}")

with tempfile.TemporaryDirectory() as folder:
    for name in arguments.only:
        print(f"\n{name}", flush=True)
        try:
            PARTS[name](Path(folder), arguments.svc2004)
        except pytest.skip.Exception as lack:
            print(f"  skipped: it {lack}")
