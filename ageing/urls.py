app_name = "ageing"
urlpatterns: list = []
