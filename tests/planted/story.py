"""One subject with unique values, what can happen to them, and the search for those values."""

from contextlib import contextmanager
from datetime import date

from ageing.methods.synthesis import Cohort, signature_csv
from sigstudy.runs.jobs import run_next_job
from tests.factories import run_jobs
from tests.pen.files import plain_csv
from tests.planted import values
from tests.planted.crawling import crawl
from tests.planted.disk import stored_texts
from tests.planted.lab import Lab, table

CODE, NEW_CODE, BYSTANDER = "QUOKKA", "WOMBAT", "SYN001"
BORN, FIRST_VISIT, SECOND_VISIT = date(1947, 3, 19), date(2019, 5, 23), date(2020, 6, 27)
UNREADABLE = b"Not a signature."
IDENTIFIED = "admin results:tables"


class Story(Lab):
    """It starts with the subject uploaded, described by a table, enrolled and analysed."""

    def __init__(self):
        super().__init__()
        self.planted, self.removed, self.withdrawn = {}, set(), False
        samples = list(Cohort(subjects=1, sessions=2, signatures=6, forgeries=0, seed=7))
        files = {
            f"{CODE}/{s.session}/numbat{s.number}.csv": signature_csv(s.signature).encode() for s in samples
        }
        self.folder = self.add("sender", files | {f"{CODE}/1/bilby.csv": UNREADABLE})
        self.subject = self.study.subjects.get(code=CODE)
        visits = table(f"{CODE},{BORN},other,both,1,{FIRST_VISIT}", f"{CODE},,,,2,{SECOND_VISIT}")
        clinic = f"subject,group,notes,onset,surname\n{CODE},pangolin,keeps a tapir,2011-08-14,Okapi"
        self.table = self.add("sender", {"people.csv": visits, "clinic.csv": clinic.encode()})
        *references, self.excluded = self.signatures().filter(session__label="1")
        self.questioned = self.signatures().last()
        self.post("analyst", "verification:enrol", self.subject, references=[each.pk for each in references])
        self.post("analyst", "studies:exclude", self.excluded, reason="tremor of the axolotl")
        self.analyse_by_hand()
        self.plant(
            values.name("numbat", "uploader studies:signature", "analyst results:inputs"),
            values.name("bilby", "uploader uploads:detail"),
            values.exclusion_reason("axolotl", "analyst studies:signature", "analyst results:inputs"),
            values.birth_date(BORN, self.table, "admin studies:edit_subject", IDENTIFIED),
            values.level("pangolin", self.table, "analyst studies:subject", "analyst studies:subjects"),
            values.private_value("tapir", self.table, "admin studies:subject"),
            values.private_value("2011-08-14", self.table, "admin studies:edit_subject"),
            values.left_out("okapi"),
            values.session_date(FIRST_VISIT, "uploader studies:session", IDENTIFIED),
            values.session_date(SECOND_VISIT, "uploader studies:session", IDENTIFIED),
        )
        self._plant_code(CODE)

    def signatures(self):
        return self.study.signatures.filter(session__subject=self.subject).order_by("pk")

    def plant(self, *planted):
        """In place of any with the same text."""
        self.planted |= {str(value): value for value in planted}

    def _plant_code(self, code):
        results = "ageing:trajectories ageing:tables verification:run verification:download results:tables"
        self.plant(values.name(code, "uploader studies:subjects", *(f"analyst {n}" for n in results.split())))

    def add_file_alone(self):
        """Into a session, so that only its upload ties its name to the subject."""
        upload = self.send("sender", {"dunnart.csv": plain_csv(1)})
        self.post("sender", "uploads:files", upload, all="", subject=self.subject.code, session="2")
        self.post("sender", "uploads:confirm", upload)
        self.plant(values.name("dunnart", "uploader uploads:new", "uploader studies:session"))
        return upload

    def add_table_with_refused_row(self):
        """Its other row is someone else's, so it stays when the subject goes."""
        born = date(1946, 11, 17)
        rows = f"{self.subject.code},{born},,,1,1946-12-01", f"{BYSTANDER},,,,9,2021-01-15"
        upload = self.add("sender", {"more.csv": table(*rows)})
        self.plant(values.birth_date(born, upload, "sender uploads:detail", "admin uploads:detail"))

    def leave_tables_waiting(self):
        """An admin's would replace the stored birth date. An uploader's would too, and so is refused."""
        born = date(1948, 8, 29)
        upload = self.send("admin", {"corrected.csv": table(f"{self.subject.code},{born},,,,")})
        self.send("uploader", {"guess.csv": table(f"{self.subject.code},1950-02-02,,,,", "NEW,,,,,")})
        self.plant(values.birth_date(born, upload, "admin uploads:detail"))

    def leave_files_waiting(self):
        self.send("sender", {f"{self.subject.code}/3/potoroo.csv": plain_csv(2)})
        self.send("sender", {"bettong.csv": UNREADABLE})
        self.plant(*(values.name(name, "uploader uploads:files") for name in ("potoroo", "bettong")))

    def leave_someone_else_waiting(self):
        """No removal of the subject discards it, yet it hears of their renames."""
        files = {f"{BYSTANDER}/5/a.csv": plain_csv(6), "visits.csv": table(f"{BYSTANDER},,,,5,2022-01-15")}
        self.send("uploader", files)

    def cancel_an_import(self):
        """Once its table is in the study, and before its signatures are."""
        code, day = self.subject.code, date(2021, 7, 21)
        files = {f"{code}/4/antechinus.csv": plain_csv(3), f"{BYSTANDER}/4/a.csv": plain_csv(4)}
        upload = self.send("sender", files | {"visits.csv": table(f"{code},,,,4,{day}")})
        self.post("sender", "uploads:confirm", upload, work=False)
        run_next_job("worker")
        upload.refresh_from_db()
        self.post("sender", "runs:cancel", upload.run)
        assert (upload.state, upload.signatures.count()) == ("importing", 0)
        self.plant(
            values.name("antechinus", "uploader uploads:files"),
            values.session_date(day, "uploader studies:session"),
        )
        return upload

    def edit(self, **changes):
        self.subject.refresh_from_db()
        fields = {name: getattr(self.subject, name) or "" for name in ("code", "birth_date", "sex", "hand")}
        self.post("admin", "studies:edit_subject", self.subject, **fields | changes)
        self.subject.refresh_from_db()

    def rename(self):
        old = self.subject.code
        self.edit(code=NEW_CODE)
        self.plant(values.name(old, "uploader uploads:new"))
        self._plant_code(NEW_CODE)

    def retype_birth_date_and_notes(self):
        born = date(1947, 10, 26)
        self.edit(birth_date=born, **{"variable-notes": "keeps a capybara"})
        self.plant(
            values.private_value("tapir", self.table),
            values.private_value("capybara", None, "admin studies:subject"),
            values.birth_date(BORN, self.table),
            values.birth_date(born, None, "admin studies:edit_subject", IDENTIFIED),
        )

    def withdraw(self):
        self.post("admin", "studies:withdraw", self.subject)
        self.withdrawn = True

    def erase(self):
        with self.removing(*self.planted.values()):
            self.post("admin", "studies:erase_subject", self.subject, confirmation=self.subject.code)

    def undo(self, *uploads):
        """Together, these are all that speaks for the subject."""
        with self.removing(*self.planted.values()):
            for upload in uploads:
                self.post("admin", "uploads:undo", upload, work=False)
            run_jobs()

    @contextmanager
    def removing(self, *planted):
        """Around the removal of one subject, whose values these are."""
        self.plant(*planted)
        self.check_disk()
        subjects = self.study.subjects.count()
        yield
        assert self.study.subjects.count() == subjects - 1
        self.removed.update(planted)
        self.check_disk()

    def check(self):
        """The disk comes last, so that it holds what the pages cached and logged."""
        self.check_pages()
        self.check_disk()

    def check_pages(self):
        subjects = [self.subject.pk, self.study.subjects.get(code=BYSTANDER).pk]
        pages = crawl(self.study, self.clients, subjects, [self.excluded.pk, self.questioned.pk])
        assert [str(page) for page in pages if page.status >= 500] == []
        assert {"results:tables", "results:report"} <= {
            page.address.name for page in pages if page.is_download
        }
        leaks, unseen = [], []
        for value in self.planted.values():
            showing = [page for page in pages if value.is_in(page.lowered)]
            leaks += [f"{value} shows to {page}" for page in showing if not self._may_show(value, page)]
            seen = {f"{page.viewer} {page.address.name}" for page in showing}
            unseen += [f"{value}: {each}" for each in self._due_witnesses(value) if each not in seen]
        assert not leaks, "\n".join(leaks)
        assert not unseen, "\n".join(unseen)

    def check_disk(self):
        stored, left, missing = stored_texts(), [], []
        for value in self.planted.values():
            places = [place for place, text in stored.items() if value.is_in(text)]
            if value in self.removed:
                left += [f"{value} is left in {place}" for place in places]
            elif value.witnesses and not places:
                missing.append(str(value))
        assert not left, "\n".join(left)
        assert not missing

    def _may_show(self, value, page):
        withheld = self.withdrawn and not page.address.is_record
        return value not in self.removed and not withheld and value.may_show(page)

    def _due_witnesses(self, value):
        due = () if value in self.removed else value.witnesses
        return [each for each in due if not self.withdrawn or " studies:" in each or " uploads:" in each]
