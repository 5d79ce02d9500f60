"""Small search indexes, built in memory."""

from skillpress.formats.index import IndexCard
from skillpress.search import models
from skillpress.search.build import IndexBuilder
from skillpress.settings.search import DEFAULT_MODEL, SearchSettings
from tests.support.tools import missing

DESCRIPTIONS = {
    "pdf-forms": "Fills in and flattens PDF forms. Use when a PDF has fields to complete or sign. "
    "Do not use for scanned documents or spreadsheets.",
    "kubernetes-deploy": "Deploys services to Kubernetes with Helm charts and rolls back failed "
    "releases. Use when shipping to a cluster.",
    "sql-tuning": "Speeds up slow PostgreSQL queries by reading plans and adding indexes. "
    "Use when a database query is slow.",
}


def card(name, description=None, **fields):
    fields = {"id": name, "tier": 1, **fields}
    return IndexCard(name=name, description=description or DESCRIPTIONS[name], **fields)


def three_cards():
    return [card(name) for name in DESCRIPTIONS]


def index_of(cards, bodies=None, model="none", **settings):
    builder = IndexBuilder(SearchSettings(model=model, **settings))
    for each in sorted(cards, key=lambda it: it.id):
        builder.add_card(each, (bodies or {}).get(each.id, ""))
    return builder.finish()


def engine_of(cards, bodies=None, **settings):
    return index_of(cards, bodies, **settings).engine()


def ids(answer):
    return [hit.id for hit in answer.results]


def real_model():
    """The default model's files, downloaded if need be."""
    try:
        return models.for_building(DEFAULT_MODEL)
    except models.ModelUnavailableError as error:
        return missing(error.message)
