"""The explorer's page and its JSON API, over one index."""

import json
import logging
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, TypeVar

import anyio
from pydantic import Field, StrictStr
from pydantic_core import from_json, to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from artm_engine.em.workers import available_cores
from artm_engine.errors import ArtmError, StorageError
from artm_engine.explore.page import explorer_html
from artm_engine.explore.search.index import Index
from artm_engine.explore.search.query import Query
from artm_engine.explore.settings import ExploreSettings
from artm_engine.explore.views.documents import document_views
from artm_engine.explore.views.words import word_view
from artm_engine.schema import Settings, validate
from artm_engine.text.documents import LimitError
from artm_flows.errors import one_line

log = logging.getLogger(__name__)
S = TypeVar("S")

MAX_BODY_BYTES = 2 << 20
MAX_TEXTS = 1000
JSON = "application/json"


class Texts(Settings):
    texts: Annotated[list[StrictStr], Field(min_length=1, max_length=MAX_TEXTS)]


class _Edition:
    """The index as it stood at one moment."""

    def __init__(self, index: Index, title: str | None) -> None:
        self.searcher, self.collection = index.searcher, index.collection()
        self.settings, self._title = ExploreSettings(excerpts=index.keeps_texts), title

    @cached_property
    def page(self) -> bytes:
        return explorer_html(self.collection, self.settings, served=True, title=self._title).encode()


class _Api:
    """Each method answers one route, on a worker thread."""

    def __init__(self, index: Index, title: str | None) -> None:
        self._index, self._title, self._lock = index, title, threading.Lock()
        self._edition = _Edition(index, title)
        topics = index.model.hierarchy() if index.model.settings_.levels else index.model.topics()
        self._topics = to_json({"topics": topics.to_dicts()}, inf_nan_mode="null")

    @property
    def edition(self) -> _Edition:
        """With the documents that have been added since the start."""
        with self._lock:
            if not self._index.is_current:
                try:
                    self._index.reload()
                except StorageError as error:
                    log.warning(f"Serving the index as it was: {one_line(error)}")
            if self._edition.searcher is not self._index.searcher:
                self._edition = _Edition(self._index, self._title)
            return self._edition

    def page(self, request: Request, body: bytes) -> Response:
        return HTMLResponse(self.edition.page)

    def topics(self, request: Request, body: bytes) -> Response:
        return Response(self._topics, media_type=JSON)

    def search(self, request: Request, body: bytes) -> Response:
        query = _parsed(Query, body) if request.method == "POST" else _from_address(request)
        return Response(self.edition.searcher.search(query).to_json(), media_type=JSON)

    def infer(self, request: Request, body: bytes) -> Response:
        inference, _ = self.edition.searcher.infer(_parsed(Texts, body).texts)
        theta, empty = inference.theta.astype(float).round(7).tolist(), inference.empty.tolist()
        # The standard encoder takes five times as long over numbers.
        answer = to_json({"topic_ids": self._index.topics.ids, "theta": theta, "empty": empty})
        return Response(answer, media_type=JSON)

    def documents(self, request: Request, body: bytes) -> Response:
        edition, names = self.edition, request.query_params.getlist("id")
        if not 0 < len(names) <= 100:
            raise HTTPException(400, "give from 1 to 100 ids, as ?id=a&id=b")
        try:
            rows = edition.searcher.rows(list(names))[:MAX_TEXTS]
        except ArtmError as error:
            raise HTTPException(404, str(error)) from None
        return _json({"documents": document_views(edition.collection, rows, edition.settings)})

    def document(self, request: Request, body: bytes) -> Response:
        edition = self.edition
        row = _number(request, "row", len(edition.collection))
        return _json(document_views(edition.collection, [row], edition.settings)[0])

    def word(self, request: Request, body: bytes) -> Response:
        word = _number(request, "word", len(self._index.fitted.encoder.vocabulary))
        return _json(word_view(self.edition.collection, word))


def application(index: Index, title: str | None = None) -> Starlette:
    """The bare application, with its page built. It guards nothing: `servers.listening.serve` does."""
    api = _Api(index, title)
    _ = api.edition.page
    # The kernels are loaded now, so that the first visitor does not wait for them.
    index.search(like=0)
    if index.fitted.encoder.vocabulary.named:
        index.searcher.infer([index.fitted.encoder.vocabulary.labels[0]])
    # More threads than cores would only fight over the interpreter, and a user's code may not bear two.
    settings = index.fitted.encoder.text_settings
    threads = anyio.CapacityLimiter(
        1 if settings.tokenizer or settings.entities else max(2, available_cores())
    )

    def route(path: str, answer: Callable[[Request, bytes], Response], *methods: str) -> Route:
        async def endpoint(request: Request) -> Response:
            body = await _body(request) if request.method == "POST" else b""
            return await anyio.to_thread.run_sync(answer, request, body, limiter=threads)

        return Route(path, endpoint, methods=methods or None)

    routes = [
        route("/", api.page),
        route("/api/search", api.search, "GET", "POST"),
        route("/api/infer", api.infer, "POST"),
        route("/api/topics", api.topics),
        route("/api/documents", api.documents),
        route("/api/documents/{row}", api.document),
        route("/api/words/{word}", api.word),
    ]
    handlers = dict.fromkeys([HTTPException, ArtmError, ClientDisconnect], _refusal)
    return Starlette(routes=routes, exception_handlers=handlers)


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the request is over the limit of {MAX_BODY_BYTES:,} bytes")
    if float(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


def _parsed(schema: type[S], body: bytes) -> S:
    try:
        values = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise HTTPException(400, f"the body is not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise HTTPException(400, "the body must be a JSON object")
    return validate(schema, values)


def _from_address(request: Request) -> Query:
    """`q` is short for `query`. Documents are named by id, and filters need a POST."""
    given = request.query_params
    values: dict[str, Any] = {"query" if name == "q" else name: value for name, value in given.items()}
    values |= {name: given.getlist(name) for name in ("like", "relevant", "irrelevant", "topics")}
    return validate(Query, values)


def _number(request: Request, name: str, size: int) -> int:
    text = request.path_params[name]
    if not (text.isdecimal() and len(text) < 20 and int(text) < size):
        raise HTTPException(404, f"there is no {name} {text!r:.40}: they go from 0 to {size - 1}")
    return int(text)


def _json(values: object, status: int = 200, headers: Any = None) -> Response:
    return Response(json.dumps(values), status, headers, JSON)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, error.headers)
    return _json({"error": one_line(error)}, 413 if isinstance(error, LimitError) else 400)
