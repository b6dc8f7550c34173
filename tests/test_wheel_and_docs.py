"""The manual's examples, run from a wheel that is installed outside the checkout."""

import os
import re
import shlex
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from ageing.methods.synthesis import Cohort, write_cohort
from tests.manual import ROOT, blocks

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED_EXAMPLES = sorted((ROOT / "tests/server/released").glob("*.md"))


@pytest.fixture(scope="module")
def run_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "installed")
    write_cohort(Cohort(subjects=4, sessions=2, signatures=6, forgeries=2), folder / "cohort")
    write_cohort(Cohort(subjects=12, sessions=1, signatures=1, forgeries=0, clinical=True), folder / "clinic")
    (folder / "signature.csv").write_bytes((folder / "cohort/SYN001/1/genuine-01.csv").read_bytes())
    environment = {"PYTHONPATH": str(folder / "installed"), "SIGSTUDY_DATA_DIR": str(folder / "data")}

    def run(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{arguments}\n{done.stderr}"
        return done.stdout

    assert str(folder / "installed") in run("-c", "import sigstudy; print(sigstudy.__file__)")
    run.folder = folder
    return run


def test_the_commands_and_python_examples_run(run_python):
    commands = "".join(blocks(ROOT / "docs" / "commands.md", "sh")).splitlines()
    assert {"synthesize", "import", "export", "fit", "analyse", "evaluate"} <= {
        line.split()[1] for line in commands
    }
    for line in commands:
        run_python("-m", *shlex.split(line, comments=True))
    written = {path.name for path in run_python.folder.glob("*/*")}
    assert {"report.html", "drift.csv", "signatures.csv", "strokes.csv", "scores.csv"} <= written

    examples = ["".join(blocks(page, "python")) for page in [*PAGES, *RELEASED_EXAMPLES]]
    assert sum(map(bool, examples)) >= 3
    run_python("-c", f"for example in {examples!r}: exec(example, {{}})")


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}

    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                f"{page.name}: {file}#{anchor}"
            )


def test_the_web_process_starts_without_the_numerical_libraries():
    code = "import sys, sigstudy.wsgi, sigstudy.urls; print({'numba', 'pandas', 'scipy'} & set(sys.modules))"
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "sigstudy.settings"}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == "set()"
    )
