from django.urls import path

from ageing.dashboards import views
from ageing.fits.urls import urlpatterns as fit_patterns

app_name = "ageing"
urlpatterns = [
    path("drift/", views.dashboard, {"name": "drift"}, name="drift"),
    path("drift/trajectories/", views.dashboard, {"name": "trajectories"}, name="trajectories"),
    path("age-groups/", views.dashboard, {"name": "groups"}, name="groups"),
    path("age-groups/trend/", views.dashboard, {"name": "ages"}, name="ages"),
    path("validity/", views.dashboard, {"name": "validity"}, name="validity"),
    path("runs/<int:run_id>/", views.run_results, name="run"),
    path("runs/<int:run_id>/check-cutoffs/", views.check_cutoffs, name="check_cutoffs"),
    path("runs/<int:run_id>/make-default/", views.make_default, name="make_default"),
    path("runs/<int:run_id>/tables/", views.tables, name="tables"),
    *fit_patterns,
]
