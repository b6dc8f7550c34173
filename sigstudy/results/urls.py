from django.urls import path

from sigstudy.results import views

app_name = "results"
urlpatterns = [
    path("export/", views.export_page, name="export"),
    path("export/tables/", views.download, {"what": "tables"}, name="tables"),
    path("export/report/", views.download, {"what": "report"}, name="report"),
    path("export/recordings/", views.recordings, name="recordings"),
    path("runs/<int:run_id>/inputs.csv", views.inputs, name="inputs"),
]
