from django.urls import path

from ageing.views import dashboards, fits, outcomes

app_name = "ageing"
urlpatterns = [
    path("drift/", dashboards.dashboard, {"name": "drift"}, name="drift"),
    path("drift/trajectories/", dashboards.dashboard, {"name": "trajectories"}, name="trajectories"),
    path("age-groups/", dashboards.dashboard, {"name": "groups"}, name="groups"),
    path("age-groups/trend/", dashboards.dashboard, {"name": "ages"}, name="ages"),
    path("compare/", dashboards.dashboard, {"name": "compare"}, name="compare"),
    path("people/", dashboards.dashboard, {"name": "people"}, name="people"),
    path("participants/", dashboards.dashboard, {"name": "participants"}, name="participants"),
    path("primary-outcomes/", outcomes.primary_outcomes, name="primary_outcomes"),
    path("validity/", dashboards.dashboard, {"name": "validity"}, name="validity"),
    path("runs/<int:run_id>/", dashboards.run_results, name="run"),
    path("runs/<int:run_id>/check-cutoffs/", dashboards.check_cutoffs, name="check_cutoffs"),
    path("runs/<int:run_id>/make-default/", dashboards.make_default, name="make_default"),
    path("runs/<int:run_id>/tables/", dashboards.tables, name="tables"),
    path("fits/", fits.fit_list, name="fits"),
    path("fit-settings/", fits.fit_settings, name="fit-settings"),
]
