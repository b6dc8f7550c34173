from django.urls import include, path

from sigstudy.results.views import plotly_js

study_patterns = [
    path("", include("sigstudy.runs.urls")),
    path("", include("sigstudy.results.urls")),
    path("uploads/", include("sigstudy.uploads.urls")),
    path("signatures/", include("sigstudy.uploads.review.urls")),
    path("ageing/", include("ageing.urls")),
    path("verification/", include("verification.urls")),
]

urlpatterns = [
    path("", include("sigstudy.studies.urls")),
    path("studies/<int:study_id>/", include(study_patterns)),
    path("accounts/", include("sigstudy.accounts.urls")),
    path("plotly/<str:version>.js", plotly_js, name="plotly_js"),
    path("", include("sigstudy.server.urls")),
]
