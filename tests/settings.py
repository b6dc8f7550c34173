"""The product's settings, kept away from any real data folder, database or broker."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(10_000)  # as the command does
os.environ["SIGSTUDY_DATA_DIR"] = tempfile.mkdtemp(prefix="sigstudy-tests-")
atexit.register(shutil.rmtree, os.environ["SIGSTUDY_DATA_DIR"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "SIGSTUDY_URL", "SIGSTUDY_SECRET_KEY"):
    os.environ.pop(name, None)
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")

from sigstudy.settings import *  # noqa: E402, F403
from sigstudy.settings import DATA_DIR, DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}  # a file, which threads can share
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WORKERS = 0
