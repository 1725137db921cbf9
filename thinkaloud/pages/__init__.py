"""The researcher's pages. Each works as plain links and forms; scripts make them quicker."""

from aiohttp import web

from thinkaloud.pages import (
    assets,
    delivery,
    evidence,
    findings,
    interviews,
    keys,
    media,
    notices,
    recurrence,
    rehearsals,
    reports,
    studies,
    uploads,
)
from thinkaloud.pages.problems import problem_pages

_MODULES = (
    *(assets, delivery, evidence, findings, interviews, keys, media),
    *(notices, recurrence, rehearsals, reports, studies, uploads),
)


def add_routes(app: web.Application) -> None:
    for module in _MODULES:
        app.add_routes(module.routes)
    app.middlewares.append(problem_pages)
