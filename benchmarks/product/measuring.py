"""Clocks, memory and simulated users."""

import http.client
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from tests.browsing import QUIET, find_chromium, need_chromium, wait_for_charts
from tests.installation import Installation

_NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => done(performance.now())))"


def report(what: str, figure: str) -> None:
    print(f"  {what}: {figure}", flush=True)


@contextmanager
def timed(what: str) -> Iterator[None]:
    """Reports wall time, and the largest resident memory of any `sigstudy` process meanwhile."""
    done, peak = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.2):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if {"sigstudy", "--multiprocessing-fork"} & set(process.cmdline()):
                        peak[0] = max(peak[0], process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    began = time.perf_counter()
    yield
    done.set()
    memory = f", largest process {peak[0] / 1e6:.0f} MB" if peak[0] else ""
    report(what, f"{time.perf_counter() - began:.2f} s{memory}")


def time_a_write(installation: Installation) -> float:
    time.sleep(0.01)
    began = time.perf_counter()
    installation.query("UPDATE studies_study SET name = name")
    return time.perf_counter() - began


@contextmanager
def browser() -> Iterator[Page]:
    need_chromium()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield chromium.new_page(viewport={"width": 1366, "height": 900})


def time_pages(what: str, page: Page, paths: list[str], users: int, rounds: int) -> None:
    """Each user asks for the pages in turn, without a pause. A page holds its charts' data."""
    address = urlsplit(page.url).netloc
    cookies = {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())}
    seconds, errors = defaultdict(list), []

    def browse(user: int) -> None:
        connection = http.client.HTTPConnection(address)
        for path in np.random.default_rng(user).permutation(paths * rounds):
            began = time.perf_counter()
            connection.request("GET", path, headers=cookies)
            answer = connection.getresponse()
            answer.read()
            seconds[path].append(time.perf_counter() - began)
            if answer.status != 200:
                errors.append(path)

    with ThreadPoolExecutor(users) as pool:
        list(pool.map(browse, range(users)))
    p95 = {path: 1000 * np.percentile(times, 95) for path, times in seconds.items()}
    everything, slowest = 1000 * np.concatenate(list(seconds.values())), sorted(p95, key=p95.get)[:-4:-1]
    worst = ", ".join(f"{path} {p95[path]:.0f} ms" for path in slowest)
    overall = f"95th percentile {np.percentile(everything, 95):.0f} ms, longest {everything.max():.0f} ms"
    report(what, f"{len(everything)} requests, {len(errors)} errors, {overall}; slowest pages {worst}")


def time_charts(page: Page, paths: list[str]) -> None:
    """From navigation until every chart is on the screen. The first page also loads Plotly."""
    origin = f"http://{urlsplit(page.url).netloc}"
    for path in paths:
        page.goto(origin + path, wait_until="domcontentloaded")
        if count := wait_for_charts(page):
            report(f"{count} charts drawn, {path}", f"{page.evaluate(_NEXT_FRAME) / 1000:.2f} s")
