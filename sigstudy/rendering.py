"""The settings that a report needs. They touch no data folder, so commands without a study use them too."""

from pathlib import Path
from zoneinfo import ZoneInfo

from sigstudy import environment

__all__ = ["INSTALLED_APPS", "PACKAGE_DIR", "TEMPLATES", "TIME_ZONE", "USE_I18N"]

PACKAGE_DIR = Path(__file__).resolve().parent
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "sigstudy.accounts",
    "sigstudy.studies",
    "sigstudy.runs",
    "sigstudy.uploads",
    "sigstudy.results",
    "sigstudy.server",
    "ageing",
    "verification",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # In a wheel, and in a checkout.
        "DIRS": [PACKAGE_DIR / "bundled_templates", PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "sigstudy.studies.access.study_context",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "sigstudy.results.templatetags.results",
                "sigstudy.runs.templatetags.runs",
                "sigstudy.server.templatetags.server",
                "sigstudy.studies.templatetags.studies",
            ],
        },
    }
]
TIME_ZONE = environment.read(
    "SIGSTUDY_TIME_ZONE", lambda key: ZoneInfo(key).key, "UTC", "a name such as Europe/Madrid"
)
USE_I18N = False
