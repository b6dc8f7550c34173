"""Fixtures and helpers for tests in a real browser."""

import os
import re
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.needs import need
from tests.visitor import PASSWORD

PATIENCE_MS = 240_000  # for workers, which may have kernels to compile
LOOPBACK = ("localhost", "127.0.0.1")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium():
    names = (os.environ.get("SIGSTUDY_TEST_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def need_chromium():
    need(find_chromium(), "a browser: install Chromium or set SIGSTUDY_TEST_CHROMIUM")


@pytest.fixture
def page(request, monkeypatch):
    """A browser tab. Its test fails on a script error, a breach of the CSP, or a request to another host."""
    need_chromium()
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop in this thread
    faults = []

    def check_host(request):
        if urlsplit(request.url).scheme.startswith("http") and urlsplit(request.url).hostname not in LOOPBACK:
            faults.append(f"request to {request.url}")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        tab = browser.new_page(viewport={"width": 1366, "height": 900}, **getattr(request, "param", {}))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        tab.on("request", check_host)
        yield tab
        browser.close()
    assert not faults


def log_in(page, url, username):
    page.goto(f"{url}/accounts/login/")
    page.get_by_label("Username").fill(str(username))
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("button", name="Log out").wait_for()


def wait_for_charts(page):
    """Returns how many there are."""
    page.locator("figure.chart:not([data-state=drawn])").last.wait_for(state="detached")
    return page.locator("figure.chart").count()


def create_administrator(page, setup_link):
    page.goto(setup_link)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    page.get_by_role("heading", name="Studies", exact=True).wait_for()


def create_study(page, name):
    page.get_by_role("link", name="Studies", exact=True).click()
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create study").click()


def open_tab(page, name):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=name, exact=True).click()


def upload(page, path):
    """From anywhere in a study, until the files are in it. The pages must move on by themselves."""
    open_tab(page, "Upload")
    page.get_by_label("Choose files").set_input_files(path)
    page.get_by_role("button", name=re.compile("^Confirm")).click(timeout=PATIENCE_MS)
    page.get_by_role("link", name="Go to the study").click(timeout=PATIENCE_MS)
