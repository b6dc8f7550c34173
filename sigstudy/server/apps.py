from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "sigstudy.server"

    def ready(self) -> None:
        from sigstudy.server import receivers  # noqa: F401
