"""Reach a state through its owner, which is the only process that writes to it."""

import json
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from pydantic import SecretStr

from graphire_stream.contracts.errors import GraphireError, StateError, StateLockedError
from graphire_stream.contracts.settings import Settings
from graphire_stream.store.folder import OWNER, StateFolder, require_state


class Owner:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client

    def get(self, path: str, **query: Any) -> Any:
        return self._call("GET", path, params=query)

    def post(self, path: str, body: object) -> Any:
        return self._call("POST", path, json=body)

    def _call(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._client.request(method, f"/api/{path}", **options)
        except httpx.TransportError as error:
            raise StateError(
                f"The state's owner does not answer at {self._client.base_url}."
            ) from error
        if response.is_error:
            explained = "json" in response.headers.get("Content-Type", "")
            raise GraphireError(response.json()["error"] if explained else response.text)
        return response.json()


def owner_address(state: Path) -> dict[str, str]:
    """An owner such as `graphire discover` serves no API, and the state is then simply locked."""
    if not (state / OWNER).exists():
        raise StateLockedError.of(state)
    return dict(json.loads((state / OWNER).read_bytes()))


@contextmanager
def owner_of(settings: Settings) -> Iterator[Owner]:
    """The running owner of a state or, if it has none, this process for the while."""
    require_state(state := settings.required("state"))
    with ExitStack() as stack:
        with suppress(StateLockedError):
            StateFolder(state).close()  # If it has an owner, the engine is never imported.
            stack.enter_context(_owning(settings))
        address = owner_address(state)
        headers = {b"Authorization": f"Bearer {address['token']}".encode()}
        client = httpx.Client(
            base_url=address["url"], headers=headers, timeout=600, trust_env=False
        )
        yield Owner(stack.enter_context(client))


@contextmanager
def _owning(settings: Settings) -> Iterator[None]:
    from graphire_stream.pipeline.monitor import Monitor
    from graphire_stream.pipeline.spaces import Spaces
    from graphire_stream.web.server import serving

    private = {"host": "127.0.0.1", "port": 0, "token": SecretStr(secrets.token_hex())}
    own = settings.model_copy(update=private)
    with (
        Spaces(settings, None) as spaces,
        serving(own, Monitor(None), spaces.open_stored(), spaces.execute),
    ):
        yield
