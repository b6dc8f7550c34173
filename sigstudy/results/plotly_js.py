"""The plotly.js that ships in Plotly's wheel, so that charts need no other host."""

import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@cache
def plotly_version() -> str:
    return distribution("plotly").version


def plotly_source() -> bytes:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()


@cache
def plotly_gzipped() -> bytes:
    return gzip.compress(plotly_source(), compresslevel=4)
