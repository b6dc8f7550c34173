from django.apps import AppConfig


class AgeingConfig(AppConfig):
    name = "ageing"
