"""Django's admin, with a strict policy and its own default of cutting off opened windows.

Django can be set up only once in a process, and so can this.
"""

from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from tests.support.apps import serving

USER, PASSWORD = "ann", "correct-horse-battery"
POLICY = (
    "default-src 'self'; script-src 'self' {server}; connect-src 'self' {server} {socket}; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)
CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")

urlpatterns = []


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


def django_admin(snippet, server_url, folder):
    import django
    from django.conf import settings

    (folder / "admin").mkdir()
    (folder / "admin/base_site.html").write_text(
        '{% extends "admin/base_site.html" %}{% block extrahead %}' + snippet + "{% endblock %}"
    )
    settings.configure(**_settings(folder))
    django.setup()

    from django.contrib import admin, auth
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import path

    call_command("migrate", verbosity=0, skip_checks=True)
    auth.get_user_model().objects.create_superuser(USER, password=PASSWORD)
    urlpatterns.append(path("", admin.site.urls))
    application = StaticFilesHandler(get_wsgi_application())
    policy = POLICY.format(server=server_url, socket="ws" + server_url[4:])

    def with_policy(environ, start):
        return application(
            environ,
            lambda status, headers: start(status, [*headers, ("Content-Security-Policy", policy)]),
        )

    return serving(make_server("127.0.0.1", 0, with_policy, _Server, _Quiet))


def _settings(folder):
    processors = ["django.contrib.auth.context_processors.auth"]
    processors += ["django.contrib.messages.context_processors.messages"]
    processors += ["django.template.context_processors.request"]
    return {
        "SECRET_KEY": "only for this test",
        "ALLOWED_HOSTS": ["localhost"],
        "ROOT_URLCONF": __name__,
        "STATIC_URL": "/static/",
        "LOGGING_CONFIG": None,
        "TIME_ZONE": "UTC",
        "USE_TZ": False,
        "INSTALLED_APPS": [f"django.contrib.{name}" for name in CONTRIB],
        "PASSWORD_HASHERS": ["django.contrib.auth.hashers.MD5PasswordHasher"],
        "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "db"}},
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        "TEMPLATES": [
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "DIRS": [folder],
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
    }
