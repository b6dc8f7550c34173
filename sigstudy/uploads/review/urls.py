from django.urls import path

from sigstudy.uploads.review import views

app_name = "review"
urlpatterns = [path("flagged/", views.flagged, name="flagged"), path("reread/", views.reread, name="reread")]
