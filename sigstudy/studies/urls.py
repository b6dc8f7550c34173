from django.urls import include, path

from sigstudy.studies.views import members, sessions, signatures, studies, subjects, tasks, variables

app_name = "studies"

in_study = [
    path("", studies.overview, name="overview"),
    path("settings/", studies.edit, name="settings"),
    path("erase/", studies.erase, name="erase"),
    path("audit/", studies.audit_log, name="audit"),
    path("members/", members.member_list, name="members"),
    path("members/<int:membership_id>/", members.edit, name="edit_member"),
    path("members/<int:membership_id>/remove/", members.remove, name="remove_member"),
    path("invitations/<int:invitation_id>/revoke/", members.revoke, name="revoke_invitation"),
    path("subjects/", subjects.subject_list, name="subjects"),
    path("subjects/new/", subjects.edit, name="new_subject"),
    path("subjects/<int:subject_id>/", subjects.detail, name="subject"),
    path("subjects/<int:subject_id>/edit/", subjects.edit, name="edit_subject"),
    path("subjects/<int:subject_id>/withdraw/", subjects.consent, {"withdrawn": True}, name="withdraw"),
    path(
        "subjects/<int:subject_id>/restore/", subjects.consent, {"withdrawn": False}, name="restore_consent"
    ),
    path("subjects/<int:subject_id>/erase/", subjects.erase, name="erase_subject"),
    path("subjects/<int:subject_id>/sessions/new/", sessions.create, name="new_session"),
    path("sessions/", sessions.grid, name="sessions"),
    path("sessions/order/", sessions.order, name="session_order"),
    path("sessions/<int:session_id>/", sessions.detail, name="session"),
    path("sessions/<int:session_id>/edit/", sessions.edit, name="edit_session"),
    path("sessions/<int:session_id>/remove/", sessions.remove, name="remove_session"),
    path("signatures/", signatures.signature_list, name="signatures"),
    path("signatures/<int:signature_id>/", signatures.detail, name="signature"),
    path("signatures/<int:signature_id>/original/", signatures.original, name="original"),
    path("signatures/<int:signature_id>/edit/", signatures.edit, name="edit_signature"),
    path("signatures/<int:signature_id>/exclude/", signatures.exclude, name="exclude"),
    path("signatures/<int:signature_id>/include/", signatures.include, name="include"),
    path("signatures/<int:signature_id>/remove/", signatures.remove, name="remove_signature"),
    *tasks.urlpatterns,
    *variables.urlpatterns,
]

urlpatterns = [
    path("", studies.study_list, name="list"),
    path("studies/new/", studies.create, name="new"),
    path("studies/<int:study_id>/", include(in_study)),
    path("join/<str:token>/", members.join, name="join"),
]
