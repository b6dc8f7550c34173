"""A toy kind of run: it squares numbers in batches, then adds them up."""

import pandas as pd
from django.db import OperationalError

from sigstudy.cores import in_batches
from sigstudy.runs.jobs import RunError, saving
from sigstudy.runs.lifecycle import add_stage
from sigstudy.runs.storage import load_table, save_table

POISON, DISK_FULL, REFUSED = -1, -2, -3
meanwhile = []  # functions to call while a batch is being computed


def plan(job):
    with saving(job):
        batches = in_batches(job.run.settings["numbers"], 4)
        add_stage(
            job.run, square, "Squaring", batches, give_up=note if job.run.settings["tolerant"] else None
        )
        add_stage(job.run, add_up, "Adding")


def square(job):
    while meanwhile:
        meanwhile.pop()()
    if POISON in job.items:
        raise ValueError("poison")
    if DISK_FULL in job.items:
        raise OperationalError("database or disk is full")
    if REFUSED in job.items:
        raise RunError("Choose other numbers.")
    with saving(job):
        for number in job.items:
            save_number(job.run, str(number), number**2)


def note(job, error):
    save_number(job.run, str(job.items[0]), 0)
    job.run.summary = {"gave up": [job.items[0], job.attempts, error]}
    job.run.save(update_fields=["summary"])


def add_up(job):
    total = sum(load_number(job.run, str(number)) for number in job.run.settings["numbers"])
    with saving(job):
        save_number(job.run, "total", total)


def save_number(run, name, number):
    save_table(run, name, pd.DataFrame({"number": [number]}))


def load_number(run, name):
    return load_table(run, name).number.item()
