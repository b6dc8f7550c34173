"""The `sigstudy` command, which is also `manage.py`."""

import gc
import io
import os
import sys

from sigstudy import __version__
from sigstudy.cores import worker_count
from sigstudy.parent import stop_with_parent

# Written out, because asking each command for its help would import the numerical libraries.
USAGE = """\
usage: sigstudy COMMAND [options]

Studies
  serve        run the web server and workers; --demo adds a synthetic study
  import       import files, folders or zips into a study and analyse it
  export       write a study's results as CSV files, with a codebook and a report

Without a study
  fit          fit the sigma-lognormal model to signature files
  analyse      test recordings for drift, age and differences between groups
  evaluate     measure a matcher's error rates on signature files
  synthesize   write a synthetic cohort as files to upload

Looking after an installation
  backup       write all studies and users to one file; safe while running
  restore      load a backup into an empty installation
  web, worker  the parts of `serve`, for a lab server

`sigstudy COMMAND --help` gives a command's options, and `sigstudy help` lists Django's own commands too.
SIGSTUDY_DATA_DIR names the data folder."""

# These skip Django's set-up, so they start sooner and create no data folder.
_WITHOUT_A_STUDY = {"fit": "ageing", "analyse": "ageing", "synthesize": "ageing", "evaluate": "verification"}
_DJANGO_OPTIONS = {  # which work, but would crowd each command's help
    *("--version", "--verbosity", "--settings", "--pythonpath"),
    *("--traceback", "--no-color", "--force-color", "--skip-checks"),
}


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE)
        return
    if sys.argv[1:] == ["--version"]:
        print(__version__)
        return
    stop_with_parent()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a redirected Windows console has no μ
    gc.set_threshold(10_000)  # the usual 700 makes importing and migrating a seventh slower
    os.umask(0o077)  # the database, exports and backups all hold biometric data
    for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(threads, "1")  # the cores are shared out by process

    try:
        _run_command()
    except KeyboardInterrupt:
        sys.exit(130)


def _run_command() -> None:
    from django.conf import settings
    from django.core.management import BaseCommand, execute_from_command_line, load_command_class

    BaseCommand.suppressed_base_arguments = _DJANGO_OPTIONS
    command, arguments = sys.argv[1], ["sigstudy", *sys.argv[1:]]
    if command in _WITHOUT_A_STUDY:
        from sigstudy import rendering

        settings.configure(
            WORKERS=worker_count(), **{name: getattr(rendering, name) for name in rendering.__all__}
        )
        load_command_class(_WITHOUT_A_STUDY[command], command).run_from_argv(arguments)
    else:
        os.environ["DJANGO_SETTINGS_MODULE"] = "sigstudy.settings"
        execute_from_command_line(arguments)
