import os
import subprocess
import sys

from tests.pen.files import plain_csv

MEASURE = """
import sys
from ageing.methods import measure
from sigstudy.pen import load

measure(load(sys.argv[1])).to_csv(sys.stdout, float_format=float.hex)
"""


def test_the_process_that_compiles_the_kernels_gives_the_same_bits_as_those_that_load_them(tmp_path):
    (session := tmp_path / "files/A/1").mkdir(parents=True)
    for seed in range(10):
        (session / f"{seed}.csv").write_bytes(plain_csv(seed))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", MEASURE, tmp_path / "files"]
    compiled, loaded = (subprocess.check_output(command, env=environment, text=True) for _ in range(2))
    assert compiled.count("0x") > 100
    assert compiled == loaded
