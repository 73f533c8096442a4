import hashlib
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from csp.constants import NONCE, NONE, SELF

from playground.config import folder, logs
from playground.core import limits

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds templates/ and static/ inside the package; a checkout, beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = folder.read_key(folder.SIGNING_KEY)
ENCRYPTION_KEY = folder.read_key(folder.ENCRYPTION_KEY)

PUBLIC_URL = os.environ.get("PLAYGROUND_URL", "").strip().rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _public.scheme == "https"
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# HSTS for subdomains, and preloading, are for the owner of the whole domain to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Cookies ignore ports, so two installations on one machine need different names.
INSTALLATION = "playground_" + hashlib.sha256(f"cookie{SECRET_KEY}".encode()).hexdigest()[:8]
SESSION_COOKIE_NAME = INSTALLATION
SESSION_ENGINE = "playground.apps.accounts.sessions"
SESSION_COOKIE_AGE = 90 * 24 * 3600
CSRF_USE_SESSIONS = True
CSRF_FAILURE_VIEW = "playground.apps.accounts.views.csrf_failure"
AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # The nonce is for the style element that CodeMirror makes.
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "playground.apps.accounts",
    "playground.apps.once",
    "playground.apps.heavy",
    "playground.apps.providers",
    "playground.apps.runs",
    "playground.apps.workbench.inspector",
    "playground.apps.workbench",
    "playground.apps.tools",
    "playground.apps.sharing",
    "playground.apps.teams",
    "playground.apps.lessons",
    "playground.apps.trials",
]
MIDDLEWARE = [
    "playground.config.middleware.private_pages",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "playground.config.middleware.RoomToDelete",
    "playground.apps.once.middleware.Once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "playground.apps.accounts.middleware.SignInRequired",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "playground.apps.workbench.middleware.Refusals",
]
ROOT_URLCONF = "playground.config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "loaders": [("django.template.loaders.cached.Loader", ["playground.config.templates.Loader"])],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "playground.apps.runs.templatetags.display",
                "playground.apps.runs.templatetags.controls",
                "playground.apps.runs.templatetags.notes",
                "playground.apps.runs.templatetags.slots",
            ],
        },
    }
]
STATIC_FOLDER = _ASSETS / "static"
STORAGE_MB = {
    role: int(os.environ.get(f"PLAYGROUND_{role.upper()}_MB", "").strip() or default)
    for role, default in limits.STORAGE_MB.items()
}
LESSONS_FOLDER = os.environ.get("PLAYGROUND_LESSONS_DIR", "").strip()

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder.data_folder() / folder.DATABASE,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;"
                " PRAGMA journal_size_limit=4194304"
            ),
        },
    }
}
REDIS_URL = os.environ.get("PLAYGROUND_REDIS_URL", "").strip()
SEVERAL_PROCESSES = bool(_database_url := os.environ.get("PLAYGROUND_DATABASE_URL", "").strip())
if SEVERAL_PROCESSES:
    import dj_database_url

    _postgres: dict[str, Any] = {**dj_database_url.parse(_database_url, conn_health_checks=True)}
    _postgres.setdefault("OPTIONS", {})["pool"] = {"min_size": 2, "max_size": 16, "timeout": 8}
    DATABASES = {"default": _postgres}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.UPLOAD_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語")]
LOCALE_PATHS = [_PACKAGE / "locale"]
LANGUAGE_COOKIE_NAME = "playground_language"
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "filters": [logs.without_links]},
        "none": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A warning would print every 4xx.
        "django": {"level": "ERROR"},
        # The bus reports a lost Redis once, in one line.
        "channels_redis": {"level": "CRITICAL"},
        "psycopg.pool": {"level": "ERROR"},
        "django.security.DisallowedHost": {"handlers": ["none"], "propagate": False},
    },
}
