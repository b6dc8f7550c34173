"""The state machine. Hypothesis gives each step a seed, from which it draws an action and its arguments.

Actions are dealt like cards. As rules of their own, Hypothesis would switch most of them off in each history,
which pays only with far more histories than there is time for.

Names and values are few, so that uploads and edits keep meeting in the same subjects and sessions.
"""

from contextlib import ExitStack
from datetime import date
from random import Random

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from sigstudy.runs.models import Run
from tests.any_order.actions import RANKING, Lab
from tests.any_order.checks import check_results, check_study
from tests.any_order.direct import rolled_back
from tests.any_order.model import SESSION_VALUES, SUBJECT_VALUES, UNCONFIRMED, Row
from tests.any_order.working import next_job, work, work_on_uploads

CODES = ("P1", "P2", "P3", "p1")
PADS = ("pen pad", "finger pad")
VALUES = {
    "birth": (date(1960, 3, 4), date(1975, 8, 9), 1960),
    "sex": ("female", "male"),
    "hand": ("left", "right"),
    "date": (date(2020, 1, 15), date(2020, 7, 20), date(2021, 2, 25)),
    "device": ("Wacom", "iPad"),
    "grade": ("mild", "severe"),
    "score": ("21", "27.5"),
}
SEEDS = st.integers(0, 2**32)
ACTIONS = []


def action(*needs, weight=1):
    """It can be taken while there is one of each thing that it `needs`, and is given those."""

    def register(method):
        ACTIONS.extend([(method, needs)] * weight)
        return method

    return register


class AnyOrder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.stack.enter_context(rolled_back())
        self.lab = Lab()
        self.deck = []
        self.sound = False  # whether the latest rule and its checks have passed

    def teardown(self):
        with self.stack:
            if self.sound:
                check_results(self.lab)

    def do(self, name, *arguments):
        note(f"    {name}({', '.join(map(repr, arguments))})")
        return getattr(self.lab, name)(*arguments)

    def let_workers_work(self):
        if self.chance(0.5):
            note("    workers finish the uploads")
            work_on_uploads(self.lab)
        for _ in range(self.random.choice([0, 0, 0, 1, 2, 5])):
            note(f"    a worker does {next_job()}")
            work(self.lab, 1)

    def available(self, need):
        model = self.lab.model
        if need in ("people", "visits", "recordings"):
            return getattr(model, need)
        if need == "movable":
            return [each for each in model.recordings if each.batch.state == "done"]
        if need in Run.State.values:
            return list(self.lab.study.runs.filter(state=need).order_by("pk"))
        return [batch for batch in model.batches if batch.state in need]

    def chance(self, probability):
        return self.random.random() < probability

    def one(self, options):
        return self.random.choice(options)

    def ranking(self):
        return self.random.sample(RANKING, len(RANKING))

    def values(self, names, blank=False):
        return {name: self.one(VALUES[name] + (None,) * blank) for name in names if self.chance(0.6)}

    def rows(self):
        """Mostly about the oldest sessions, so that several tables speak of one value.

        A row with a session gives no grade, which would be that session's.
        """
        known = {visit.person.code: visit.label for visit in reversed(self.lab.model.visits)}
        labels = {code: self.one([*RANKING, None]) for code in self.random.sample(CODES, self.one([1, 2]))}
        labels |= {code: label for code, label in known.items() if self.chance(0.7)}
        return [
            Row(code, label, self.values(SUBJECT_VALUES[:3] + SESSION_VALUES if label else SUBJECT_VALUES))
            for code, label in labels.items()
        ]

    def send(self, signatures, table):
        labels = self.one([["1"], ["2"], ["1", "2"], ["pre", "post"], ["post"]]) if signatures else []
        places = [
            (code, label, self.chance(0.85))
            for code in self.random.sample(CODES, self.one([1, 1, 2]))
            for label in labels
            for _ in range(self.one([1, 2, 3]))
        ]
        kind = self.one(["tablet", "tablet", "synthetic", *PADS])
        return self.do("send", places, self.rows() if table else [], kind, self.chance(0.6))

    def confirm_soon(self, batch):
        work_on_uploads(self.lab)
        self.do("confirm", batch, self.ranking())

    @initialize(seed=SEEDS)
    def begin(self, seed):
        self.random = Random(seed)
        for signatures, table in (True, False), (True, True), (False, True), (False, True):
            self.confirm_soon(self.send(signatures, table))
        self.send(True, self.chance(0.5))
        self.let_workers_work()

    @rule(seed=SEEDS)
    def act(self, seed):
        self.sound, self.random = False, Random(f"{seed} {self.random.random()}")
        while not (possible := [each for each in self.deck if all(map(self.available, each[1]))]):
            self.deck = list(ACTIONS)
        method, needs = card = self.one(possible)
        self.deck.remove(card)
        method(self, *(self.one(self.available(need)) for need in needs))
        self.lab.model.prune()
        self.let_workers_work()

    @invariant()
    def equals_the_direct_study(self):
        check_study(self.lab)
        self.sound = True

    @action(weight=2)
    def analyses_equal_those_of_the_direct_study(self):
        note("    workers finish everything")
        check_results(self.lab)

    @action()
    def leave_an_upload_waiting(self):
        self.send(*self.one([(True, False), (True, False), (True, True), (False, True)]))

    @action(weight=2)
    def add_signatures(self):
        self.confirm_soon(self.send(True, self.chance(0.3)))

    @action(weight=2)
    def add_a_table(self):
        self.confirm_soon(self.send(False, True))

    @action()
    def send_the_same_again(self):
        self.do("send_again", self.random.randrange(len(self.lab.sent)), self.chance(0.5))

    @action()
    def confirm_the_same_again_and_undo_one(self):
        self.confirm_soon(self.do("send_again", self.random.randrange(len(self.lab.sent)), self.chance(0.5)))
        work_on_uploads(self.lab)
        if held_twice := [each for each in self.available("movable") if each.also_in]:
            self.do("undo", self.one(held_twice).batch)

    @action(["preview"], weight=2)
    def confirm(self, batch):
        if self.chance(0.3):
            self.do("state_order", batch, self.ranking())
        self.do("confirm", batch, self.ranking())

    @action(UNCONFIRMED)
    def state_the_order_or_discard(self, batch):
        if batch.state == "preview" and self.chance(0.7):
            self.do("state_order", batch, self.ranking())
        else:
            self.do("discard", batch)

    @action("visits")
    def sign_on_the_pad(self, visit):
        for _ in range(self.one([1, 2])):
            self.do("sign", visit, self.one(PADS), self.chance(0.8), self.chance(0.5))

    @action(["done", "importing"])
    def undo(self, batch):
        self.do("undo", batch)

    @action(["done"])
    def undo_two(self, batch):
        self.do("undo", batch)
        if others := self.available(["done"]):
            self.do("undo", self.one(others))

    @action(["done"])
    def undo_halfway(self, batch):
        self.do("undo", batch)
        self.stop_halfway(batch)

    @action()
    def import_halfway(self):
        self.confirm_soon(batch := self.send(True, self.chance(0.3)))
        self.stop_halfway(batch)

    def stop_halfway(self, batch):
        work(self.lab, self.one([1, 2, 2, 3, 4]))
        if (run := self.lab.upload(batch).run) and run.state == Run.State.ACTIVE:
            self.do("cancel", run)

    @action("movable", weight=3)
    def move(self, recording):
        scope, label = self.one(["signature", "session", "subject"]), self.one(["", "", *RANKING])
        self.do("move", recording, scope, self.one(CODES), label, self.chance(0.7))

    @action(Run.State.ACTIVE)
    def cancel(self, run):
        self.do("cancel", run)

    @action(Run.State.CANCELLED, weight=2)
    def retry(self, run):
        self.do("retry", run)

    @action(Run.State.DONE)
    def run_again(self, run):
        self.do("retry", run)

    @action()
    def create_a_subject_or_session(self):
        if self.lab.model.people and self.chance(0.7):
            person, values = self.one(self.lab.model.people), self.values(SESSION_VALUES)
            self.do("create_session", person, self.one(RANKING), values, self.chance(0.5))
        else:
            self.do("create_subject", self.one(CODES), self.values(SUBJECT_VALUES))

    @action("people")
    def edit_a_subject(self, person):
        self.do("edit_subject", person, person.code, self.values(SUBJECT_VALUES, blank=True))

    @action("visits")
    def edit_a_session(self, visit):
        self.do("edit_session", visit, visit.label, self.values(SESSION_VALUES, blank=True))

    @action("people")
    def rename_a_subject(self, person):
        self.do("edit_subject", person, self.one([*CODES, "Q"]), {})

    @action("people")
    def rename_a_subject_whose_upload_waits(self, person):
        rows = [Row(person.code, "1", self.values(SESSION_VALUES))] if self.chance(0.5) else []
        batch = self.do("send", [(person.code, "1", True)], rows, "tablet", self.chance(0.5))
        self.let_workers_work()
        if person in self.lab.model.people:
            self.do("edit_subject", person, self.one(["Q", "R"]), {})
        self.confirm_soon(batch)

    @action("visits")
    def rename_a_session(self, visit):
        self.do("edit_session", visit, self.one(RANKING), {})

    @action("recordings")
    def edit_a_signature(self, recording):
        theirs = [visit for visit in self.lab.model.visits if visit.person is recording.visit.person]
        self.do("edit_signature", recording, self.one(theirs), self.chance(0.8))

    @action("recordings")
    def exclude_or_include(self, recording):
        self.do("exclude", recording, "" if recording.excluded else "tremor")

    @action()
    def order_the_sessions(self):
        self.do("order_sessions", self.ranking())

    @action("recordings")
    def remove_a_signature(self, recording):
        self.do("remove_signature", recording)

    @action("visits")
    def remove_a_session(self, visit):
        # Here and on restoring consent, the product keeps a subject whom nothing speaks for any more.
        if self.lab.model.is_vouched_for(visit.person):
            self.do("remove_session", visit)

    @action("people")
    def withdraw_or_restore(self, person):
        if not person.withdrawn or self.lab.model.is_vouched_for(person):
            self.do("set_withdrawn", person, not person.withdrawn)

    @action("people")
    def erase(self, person):
        self.do("erase", person)
