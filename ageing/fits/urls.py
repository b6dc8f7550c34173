from django.urls import path

from ageing.fits import views

urlpatterns = [
    path("fits/", views.fit_list, name="fits"),
    path("fit-settings/", views.fit_settings, name="fit-settings"),
]
