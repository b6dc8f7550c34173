"""A study in which every URL has something to show, and the list of who may reach each."""

from dataclasses import dataclass

from django.urls import URLResolver, get_resolver, reverse

from ageing.methods.synthesis import Cohort, signature_csv
from sigstudy.runs.rules import default_run
from sigstudy.studies.changes import changing
from sigstudy.studies.models import Invitation, Session, Study
from sigstudy.uploads.flags import stored_outline
from sigstudy.uploads.models import Origin
from tests.factories import make_member, make_study, run_jobs
from tests.uploads.sending import Sender
from verification.decisions.enrolling import enrol

# Markup to HTML and to Plotly, and a formula to a spreadsheet.
MARKUP = "=<a href='/planted'>x</a><b>%{x}"

RIGHTS = {
    "anyone": """server:health accounts:login accounts:setup accounts:choose_password studies:join""",
    "user": """plotly_js studies:list accounts:logout accounts:change_password""",
    "site admin": """studies:new accounts:users accounts:new_user accounts:edit_user accounts:password_link
        accounts:remove_user server:backups server:download_backup""",
    "uploader": """studies:overview studies:subjects studies:subject studies:sessions studies:session
        studies:new_session studies:signatures studies:signature runs:progress
        uploads:new uploads:capture uploads:of_run uploads:detail uploads:files
        review:flagged review:reread""",
    "analyst": """studies:exclude studies:include runs:list runs:detail results:inputs runs:cancel runs:retry
        runs:keep results:export results:tables results:report
        ageing:drift ageing:trajectories ageing:groups ageing:ages ageing:validity ageing:run
        ageing:compare ageing:people ageing:participants
        ageing:check_cutoffs ageing:make_default ageing:tables ageing:fits
        verification:dashboard verification:template_ageing verification:run_template_ageing
        verification:eigenspaces verification:run verification:download verification:errors
        verification:explain verification:evaluations verification:compare verification:enrolments
        verification:question verification:enrol verification:groups verification:calibration
        verification:own_scores verification:comparisons verification:run_eigenspaces""",
    # An upload may also be changed by whoever sent it.
    "admin": """studies:settings studies:erase studies:audit studies:members studies:edit_member
        studies:remove_member studies:revoke_invitation studies:new_subject studies:edit_subject
        studies:withdraw studies:restore_consent studies:erase_subject studies:edit_session
        studies:remove_session studies:edit_signature studies:remove_signature ageing:fit-settings
        uploads:forget_columns uploads:more uploads:confirm uploads:discard uploads:reading uploads:columns
        uploads:pattern uploads:dates uploads:order uploads:undo uploads:move
        studies:session_order ageing:primary_outcomes studies:change_task
        uploads:forget_task_name uploads:rename_task
        uploads:writers uploads:encoding
        uploads:labels studies:variables studies:new_variable studies:edit_variable
        studies:remove_variable uploads:table_columns uploads:table_codes uploads:table_answer""",
    "ink": """studies:original""",
    "analyst with ink": """results:recordings""",
}
NEEDS = {name: need for need, names in RIGHTS.items() for name in names.split()}


def url_parameters(resolver=None, namespace="", inherited=()):
    """The parameters of every URL of the product, by its name."""
    found = {}
    for entry in (resolver or get_resolver()).url_patterns:
        parameters = (*inherited, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            found |= url_parameters(
                entry, f"{entry.namespace}:" if entry.namespace else namespace, parameters
            )
        else:
            found[f"{namespace}{entry.name}"] = parameters
    return found


@dataclass
class Site:
    study: Study
    values: dict  # by parameter, or by the start of a URL's name and the parameter

    def url(self, name, **overrides):
        keys = (name, name.partition(":")[0])
        arguments = {
            parameter: next(
                self.values[k] for k in (*((key, parameter) for key in keys), parameter) if k in self.values
            )
            for parameter in url_parameters()[name]
        }
        return reverse(name, kwargs=arguments | overrides)


def make_site():
    """Everything that a user can name is named with markup."""
    study = make_study(MARKUP, subjects=6, sessions=2, signatures=6, forgeries=2)
    subject = study.subjects.get(code="SYN001")
    with changing(study):
        study.subjects.filter(pk=subject.pk).update(code=MARKUP)
        Session.objects.filter(label="2").update(label=MARKUP, device=MARKUP)
        study.signatures.update(file=MARKUP, flags=MARKUP)
    run_jobs()
    subject.refresh_from_db()
    sender = Sender(study, make_member(study, "uploader", username="sender"))
    enrol(
        subject,
        study.signatures.filter(session__subject=subject, session__label="1", genuine=True),
        sender.user,
    )
    readable = signature_csv(next(iter(Cohort(subjects=1, seed=1))).signature).encode()
    unknown = b"a,b,c\n" + b"".join(b"%d,%d,%d\n" % (i, i * i, i * 10) for i in range(30))
    upload = sender.send({f"A/1/{MARKUP.replace('/', '')}.csv": readable, "A/1/unknown.csv": unknown})
    origins = [
        Origin(
            signature=each, upload=upload, study=study, outline=stored_outline(each.ink.load()), options={}
        )
        for each in study.signatures.filter(session__subject=subject)
    ]
    Origin.objects.bulk_create(origins)
    study.signatures.filter(session__subject=subject).update(reads_otherwise=MARKUP)
    signature = study.signatures.filter(session__subject=subject, session__label=MARKUP).first()
    invitation = Invitation.objects.create(study=study, note=MARKUP, link_expires_at="2999-01-01T00:00Z")
    values = {
        "study_id": study.pk,
        "subject_id": subject.pk,
        "session_id": signature.session_id,
        "signature_id": signature.pk,
        "membership_id": sender.user.memberships.get().pk,
        "invitation_id": invitation.pk,
        "user_id": sender.user.pk,
        "upload_id": upload.pk,
        "variety": upload.readings.get(status="ready").variety,
        ("uploads:columns", "variety"): upload.readings.get(status="unmapped").variety,
        "run_id": default_run(study, "ageing").pk,
        ("verification", "run_id"): default_run(study, "verification").pk,
        ("uploads", "run_id"): study.runs.filter(settings__upload=upload.pk).last().pk,
        "variable_id": study.variables.create(name="group", label=MARKUP, kind="category", of="subject").pk,
        "trial": 1,
        "token": "unknown",
        "uidb64": "unknown",
        "version": "1",
    }
    return Site(study, values)
