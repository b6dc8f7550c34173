from django.urls import path

from verification.views import dashboards, decisions, errors, evaluations

app_name = "verification"
urlpatterns = [
    path("", dashboards.error_rates, name="dashboard"),
    path("template-ageing/", dashboards.template_ageing, name="template_ageing"),
    path("template-ageing/<int:run_id>/", dashboards.template_ageing, name="run_template_ageing"),
    path("eigenspaces/", dashboards.eigenspaces, name="eigenspaces"),
    path("runs/<int:run_id>/", dashboards.error_rates, name="run"),
    path("runs/<int:run_id>/download/", evaluations.download, name="download"),
    path("runs/<int:run_id>/subjects/<int:subject_id>/", errors.worst_errors, name="errors"),
    path(
        "runs/<int:run_id>/subjects/<int:subject_id>/trials/<int:trial>/<int:signature_id>/",
        errors.explain_score,
        name="explain",
    ),
    path("evaluations/", evaluations.evaluations, name="evaluations"),
    path("evaluations/compare/", evaluations.compare, name="compare"),
    path("subjects/", decisions.enrolments, name="enrolments"),
    path("subjects/<int:subject_id>/", decisions.question, name="question"),
    path("subjects/<int:subject_id>/enrol/", decisions.enrol_subject, name="enrol"),
]
