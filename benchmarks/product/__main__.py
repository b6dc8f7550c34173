"""Time the whole product against its targets. Run it on an idle machine, from the checkout:

    uv run --extra test python -m benchmarks.product SVC2004-Task2.zip [--only PART ...]

It needs Chromium and, for the `workers` part, what the tests need for PostgreSQL and Redis.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.product import parts

PARTS = {
    "start": parts.first_start,
    "svc2004": parts.svc2004,
    "workers": parts.two_workers,
    "large": parts.large_study,
    "tenfold": parts.tenfold_study,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("svc2004", type=Path, help="SVC2004-Task2.zip")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    for name in arguments.only:
        print(f"\n{name}", flush=True)
        PARTS[name](Path(folder), arguments.svc2004)
