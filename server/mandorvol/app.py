"""The web application of one study."""

from pathlib import Path

from flask import Flask, request
from flask.typing import ResponseReturnValue

from mandorvol import dashboard, library, participant, web
from mandorvol.collector import api, limits
from mandorvol.collector.addresses import PublicAddress
from mandorvol.collector.refusals import REFUSAL_KEY, refusal_for
from mandorvol.context import Context, LiveStudy
from mandorvol.store import GoneError, UnavailableError, open_store
from mandorvol.study import load_study


def create_app(folder: Path | str, database: str | None = None) -> Flask:
    """`database` is a PostgreSQL URL; without it the record is kept in the study's folder."""
    folder = load_study(Path(folder).resolve()).folder  # only a study gets a record
    store = open_store(folder, database)
    try:
        study = LiveStudy(folder, store)
    except BaseException:
        store.close()
        raise

    app = Flask(__name__, static_folder=None, template_folder=None)
    app.extensions["mandorvol"] = Context(study, store, database)
    app.secret_key = store.settings.secret("session_key")
    app.config["MAX_CONTENT_LENGTH"] = limits.BODY_BYTES
    app.wsgi_app = PublicAddress(app.wsgi_app, study)  # type: ignore[method-assign]

    @app.before_request
    def refuse_unread_body() -> None:
        if refusal := request.environ.get(REFUSAL_KEY):
            raise refusal

    for part in (api, participant, library, dashboard):
        app.register_blueprint(part.blueprint)
    web.protect(app)

    @app.errorhandler(UnavailableError)
    @app.errorhandler(GoneError)
    def explain(error: Exception) -> ResponseReturnValue:
        return app.handle_http_exception(refusal_for(error))

    return app
