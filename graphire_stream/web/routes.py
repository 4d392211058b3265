"""The JSON API, the page that uses it, and the endpoints for monitoring."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field, ValidationError

from graphire_stream.contracts.commands import DECISION, Command, Forget, Review
from graphire_stream.contracts.errors import (
    DecisionError,
    GraphireError,
    UnknownIntentError,
    explain,
)
from graphire_stream.contracts.events import Event
from graphire_stream.discovery.arrivals import hash_name
from graphire_stream.discovery.examples import varied_examples
from graphire_stream.pipeline.discoverer import Discoverer
from graphire_stream.pipeline.monitor import Monitor
from graphire_stream.pipeline.spaces import Spaces
from graphire_stream.web import views
from graphire_stream.web.guard import Handler, refusal

STATIC = Path(__file__).with_name("static")

Submit = Callable[[str, Command], list[Event]]
"""Has a command carried out in a space: at once, or in its turn on the internal topic."""


class Person(BaseModel):
    user: str = Field(min_length=1)


class Export(BaseModel):
    examples: int = Field(40, ge=1, le=1000)
    known: bool = False


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        return refusal(400, explain(error))
    except UnknownIntentError as error:
        return refusal(404, str(error))
    except DecisionError as error:
        return refusal(409, str(error))
    except GraphireError as error:
        return refusal(503, str(error))


def monitoring(monitor: Monitor) -> list[web.AbstractRouteDef]:
    async def metrics(_: web.Request) -> web.Response:
        return web.Response(
            body=monitor.exposition(), headers={"Content-Type": CONTENT_TYPE_LATEST}
        )

    async def health(_: web.Request) -> web.Response:
        trouble = monitor.trouble()
        return web.Response(text=trouble or "ok", status=503 if trouble else 200)

    async def readiness(_: web.Request) -> web.Response:
        return (
            web.Response(text="ok") if monitor.ready else web.Response(text="not ready", status=503)
        )

    return [
        web.get("/metrics", metrics),
        web.get("/healthz", health),
        web.get("/readyz", readiness),
    ]


class ReviewApi:
    def __init__(self, spaces: Spaces, submit: Submit) -> None:
        self._spaces, self._submit = spaces, submit

    def routes(self) -> list[web.AbstractRouteDef]:
        space = "/api/spaces/{space}"
        return [
            web.get("/", self.page),
            web.static("/static", STATIC),
            web.get("/api/spaces", self.spaces),
            web.post("/api/backups", self.back_up),
            web.get(f"{space}/intents", self.inbox),
            web.get(f"{space}/intents/{{intent}}", self.detail),
            web.post(f"{space}/intents/{{intent}}/decisions", self.decide),
            web.get(f"{space}/examples", self.examples),
            web.post(f"{space}/forget", self.forget),
        ]

    async def page(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def spaces(self, _: web.Request) -> web.Response:
        return web.json_response(
            [views.summary(discoverer.overview) for discoverer in self._spaces]
        )

    async def inbox(self, request: web.Request) -> web.Response:
        query = views.Query.model_validate(dict(request.query))
        return web.json_response(views.inbox(self._space(request).overview, query))

    async def detail(self, request: web.Request) -> web.Response:
        space, intent_id = self._space(request), request.match_info["intent"]
        return web.json_response(await asyncio.to_thread(views.detail, space, intent_id))

    async def decide(self, request: web.Request) -> web.Response:
        decision = DECISION.validate_json(await request.read())
        return await self._command(
            request, Review(intent_id=request.match_info["intent"], decision=decision)
        )

    async def forget(self, request: web.Request) -> web.Response:
        person = Person.model_validate_json(await request.read())
        user = hash_name(person.user, self._spaces.settings.hash_secret)
        return await self._command(request, Forget(user=user, until=time.time()))

    async def examples(self, request: web.Request) -> web.Response:
        export = Export.model_validate(dict(request.query))
        return web.json_response(await asyncio.to_thread(_examples, self._space(request), export))

    async def back_up(self, _: web.Request) -> web.Response:
        """The copy goes beside the state, so that no request can name a place to write."""
        folder = Path(tempfile.mkdtemp(prefix="backup-", dir=self._spaces.folder.path))
        await asyncio.to_thread(self._spaces.copy_to, folder)
        return web.json_response({"folder": folder.name})

    async def _command(self, request: web.Request, command: Command) -> web.Response:
        events = await asyncio.to_thread(self._submit, self._space(request).name, command)
        return web.json_response({"events": [event.model_dump(mode="json") for event in events]})

    def _space(self, request: web.Request) -> Discoverer:
        return self._spaces[request.match_info["space"]]


def _examples(discoverer: Discoverer, export: Export) -> list[views.Json]:
    with discoverer.engine() as engine:
        known = engine.space.known
        rows = [
            (text, known.names[n])
            for text, n in zip(known.texts, known.labels, strict=True)
            if export.known
        ]
        for number, intent in enumerate(engine.intents):
            if intent.name and intent.status.is_known:
                texts = varied_examples(engine.intents, number, engine.scale(), export.examples)
                rows += [(text, intent.name) for text in texts]
    return [{"text": text, "intent": intent} for text, intent in dict.fromkeys(rows)]
