from django.urls import path

from sigstudy.server import views

app_name = "server"
urlpatterns = [
    path("health/", views.health, name="health"),
    path("backups/", views.backups, name="backups"),
    path("backups/download/", views.download_backup, name="download_backup"),
]
