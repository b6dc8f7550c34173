"""A real installation: `sigstudy` processes with a data folder, database and broker of their own."""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from urllib.parse import urlsplit

import psutil
import psycopg
import redis

from tests.needs import need

SETUPS = ["sqlite", "postgres"]
_QUEUE_UPLOAD = """
from sigstudy.pen.answers import members_of
from sigstudy.studies.models import Study
from sigstudy.uploads.receive.commands import import_members
import_members(Study.objects.create(name="Study"), "Cohort", members_of([{!r}]))
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def postgres_admin():
    url = os.environ.get("SIGSTUDY_TEST_POSTGRES")
    need(url, "PostgreSQL: set SIGSTUDY_TEST_POSTGRES to the URL of a superuser")
    return psycopg.connect(url, autocommit=True)


@contextmanager
def postgres_database(options=""):
    """Yields the URL of a new, empty database."""
    name = f"sigstudy_test_{uuid.uuid4().hex}"
    with postgres_admin() as admin:
        admin.execute(f"CREATE DATABASE {name} {options}")
        try:
            yield urlsplit(os.environ["SIGSTUDY_TEST_POSTGRES"])._replace(path=f"/{name}").geturl()
        finally:
            wait_for(lambda: _drop_database(admin, name))


def _drop_database(admin, name):
    """It needs a checkpoint, which fails while another test keeps a tablespace full."""
    with suppress(psycopg.errors.InternalError_):
        return admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Redis:
    """A server of the test's own, so that it may be killed."""

    def __init__(self):
        need(shutil.which("redis-server"), "Redis: put redis-server on the PATH")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return redis.Redis.from_url(self.url).ping()


class Installation(ExitStack):
    def __init__(self, folder, setup="sqlite", database_options=""):
        super().__init__()
        self.folder, self.data = folder, folder / "data"
        folder.mkdir(exist_ok=True)
        self.environment = {"SIGSTUDY_DATA_DIR": str(self.data), "SIGSTUDY_WORKERS": "2"}
        self.redis = self.database_url = None
        if setup == "postgres":
            with ExitStack() as started:
                self.redis = Redis()
                started.callback(self.redis.kill)
                self.database_url = started.enter_context(postgres_database(database_options))
                self.push(started.pop_all())
            self.environment |= {"DATABASE_URL": self.database_url, "REDIS_URL": self.redis.url}

    def start(self, *arguments, **environment):
        """The process's `.output()` is what it has printed so far."""
        process = psutil.Popen(
            [sys.executable, "-m", "sigstudy", *map(str, arguments)],
            env=os.environ | self.environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        lines = []
        listener = threading.Thread(target=_collect, args=[process.stdout, lines], daemon=True)
        listener.start()

        def output():
            if process.poll() is not None:
                listener.join(5)
            return "".join(lines)

        process.output = output
        self.callback(kill_with_children, process)
        return process

    def run(self, *arguments, status=0, **environment):
        process = self.start(*arguments, **environment)
        assert process.wait(180) == status, process.output()
        return process.output()

    def serve(self, *arguments):
        """Returns the process once it listens, and sets `url` and, on a first run, `setup_link`."""
        process = self.start("serve", "--no-browser", "--port", free_port(), *arguments)
        wait_for(lambda: "back in" in process.output() or process.poll() is not None)
        time.sleep(0.05)  # for the greeting's last line
        links = re.findall(r"http://\S+", process.output())
        assert links, process.output()
        self.url, self.setup_link = links[0].rstrip("/"), links[-1]
        return process

    def python(self, code, **options):
        return self.run("shell", "--verbosity", "0", "--command", code, **options)

    def queue_upload(self, path, then=""):
        """Leaves it to the workers that are running, as an upload in the browser does."""
        self.start("shell", "--command", _QUEUE_UPLOAD.format(str(path)) + then)

    def query(self, sql):
        cursor = self._connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    @cached_property
    def _connection(self):
        """One for all queries: polling with new ones would take a tenth of a core from the workers."""
        if self.database_url:
            return self.enter_context(psycopg.connect(self.database_url, autocommit=True))
        path = self.data / "sigstudy.sqlite3"
        return self.enter_context(closing(sqlite3.connect(path, timeout=30, isolation_level=None)))

    def count(self, rows):
        return self.query(f"SELECT count(*) FROM {rows}")[0][0]

    def wait_until_idle(self):
        wait_for(lambda: not self.count("runs_run WHERE state = 'active'"))
        assert self.query("SELECT title, error FROM runs_run WHERE state != 'done'") == []


def _collect(stream, lines):
    with stream:
        for line in stream:
            lines.append(line)


def wait_until_gone(processes):
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or (psutil.POSIX and process.status() == "zombie")
        return True

    with suppress(AssertionError):
        wait_for(lambda: all(map(is_gone, processes)), 20)
    assert [process.pid for process in processes if not is_gone(process)] == []


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()
