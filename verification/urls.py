from django.urls import path

from verification.views import dashboards, decisions, errors, evaluations, own_scores

app_name = "verification"
urlpatterns = [
    path("", dashboards.error_rates, name="dashboard"),
    path("template-ageing/", dashboards.template_ageing, name="template_ageing"),
    path("template-ageing/<int:run_id>/", dashboards.template_ageing, name="run_template_ageing"),
    path("eigenspaces/", dashboards.eigenspaces, name="eigenspaces"),
    path("eigenspaces/<int:run_id>/", dashboards.eigenspaces, name="run_eigenspaces"),
    path("runs/<int:run_id>/", dashboards.error_rates, name="run"),
    path("runs/<int:run_id>/groups/", dashboards.groups, name="groups"),
    path("runs/<int:run_id>/calibration/", dashboards.calibration, name="calibration"),
    path("runs/<int:run_id>/own-scores/", own_scores.own_scores, name="own_scores"),
    path("runs/<int:run_id>/comparisons/", own_scores.comparisons, name="comparisons"),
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
