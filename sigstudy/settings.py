"""Settings, read from the environment. docs/lab-server.md lists the variables."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from platformdirs import user_data_path

from sigstudy import data_folder, environment
from sigstudy.cores import worker_count
from sigstudy.rendering import INSTALLED_APPS, PACKAGE_DIR, TEMPLATES, TIME_ZONE, USE_I18N  # noqa: F401

env = environ.Env()

DATA_DIR = Path(env("SIGSTUDY_DATA_DIR", default="") or user_data_path("sigstudy")).expanduser().resolve()
data_folder.create(DATA_DIR)
SECRET_KEY = env("SIGSTUDY_SECRET_KEY", default="") or data_folder.secret_key(DATA_DIR)
DEBUG = False

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "sigstudy.middleware.PrivatePages",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "sigstudy.runs.middleware.FollowSuccessor",
    "sigstudy.middleware.StorageErrors",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "sigstudy.urls"
WSGI_APPLICATION = "sigstudy.wsgi.application"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # so that nobody has to run collectstatic
LANGUAGE_CODE = "en"

DATABASES: dict[str, dict[str, Any]]
if environment.url("DATABASE_URL", "postgres://user:password@host:5432/name"):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "sigstudy.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA secure_delete=ON;PRAGMA journal_size_limit=67108864",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = environment.url("REDIS_URL", "redis://host:6379/0")
WORKERS = worker_count()
WEB_PROCESSES = environment.count("SIGSTUDY_WEB_PROCESSES", 2, least=1)
WORKER_TIMEOUT = timedelta(seconds=environment.read("SIGSTUDY_WORKER_TIMEOUT", float, 15.0, "a number"))

UPGRADE_COPIES_DIR = DEFAULT_BACKUP_DIR = DATA_DIR / "backups"
BACKUP_DIR = Path(env("SIGSTUDY_BACKUP_DIR", default="") or DEFAULT_BACKUP_DIR).expanduser().resolve()
BACKUP_DAYS = environment.count("SIGSTUDY_BACKUP_DAYS", 5)
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "tmp"
MAX_REQUEST_BYTES = 1100 * 2**20  # the largest upload, and the form around it

LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "studies:list"
LOGOUT_REDIRECT_URL = LOGIN_URL
PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", PASSWORD_BACKEND]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = "sigstudy.accounts.lockout.failure_limit"
AXES_CLIENT_IP_CALLABLE = "sigstudy.accounts.lockout.client_address"
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
# Cookies ignore the port, so Django's usual names would clash with other projects on this machine.
SESSION_COOKIE_NAME = "sigstudy_session"
CSRF_COOKIE_NAME = "sigstudy_csrf"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # Plotly writes inline styles
        "img-src": ["'self'", "data:", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

PUBLIC_URL = environment.url("SIGSTUDY_URL", "https://signatures.lab.example").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}
