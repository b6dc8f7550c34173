from django.urls import path

from sigstudy.results import views

app_name = "results"
urlpatterns = [
    path("export/", views.export_page, name="export"),
    path("export/tables/", views.tables, name="tables"),
    path("export/report/", views.report, name="report"),
]
