from django.http import HttpResponse
from django.urls import path

app_name = "uploads"
urlpatterns = [
    path("", lambda request, study_id: HttpResponse(), name="new"),
    path("capture/<int:session_id>/", lambda request, study_id, session_id: HttpResponse(), name="capture"),
]
