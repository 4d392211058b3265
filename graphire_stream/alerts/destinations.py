"""The three kinds of place that an alert can go. A URL is a secret, and is never shown whole."""

import hashlib
import hmac
import json
import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import apprise
import httpx

from graphire_stream.alerts.messages import Message
from graphire_stream.contracts.errors import GraphireError, InputError
from graphire_stream.contracts.settings import Settings

Deliver = Callable[[Message], None]

TIMEOUT_SECONDS = 15
FIRING = timedelta(days=1)
PAGERS = {"pagerduty", "opsgenie", "pagertree", "victorops", "splunk", "spike", "signl4", "jira"}

CHAT_HOOKS = ("hooks.slack.com", "discord.com", ".webhook.office.com", ".logic.azure.com")
"""These take their own payloads and not CloudEvents, and Apprise knows their https URLs."""


class DeliveryError(GraphireError):
    """A destination did not take a message. It is tried again."""


def destination(url: str, settings: Settings) -> Deliver:
    for library in ("apprise", "httpx", "urllib3"):  # They log URLs.
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    scheme, _, rest = url.partition("://")
    if scheme in ("alertmanager", "alertmanagers"):
        transport = "https" if scheme.endswith("s") else "http"
        return partial(_alertmanager, _checked(f"{transport}://{rest.rstrip('/')}/api/v2/alerts"))
    if scheme in ("http", "https") and not httpx.URL(_checked(url)).host.endswith(CHAT_HOOKS):
        secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else None
        return partial(_webhook, url, secret)
    services = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Graphire", app_desc="Graphire"))
    if not services.add(url):
        raise InputError(f"Apprise cannot use the {describe(url)} URL. See its docs for the form.")
    return partial(_apprise, services, scheme in PAGERS)


def describe(url: str) -> str:
    """Apprise's URLs may hold a token where the host would be."""
    scheme, found, _ = url.partition("://")
    if scheme.startswith(("http", "alertmanager")):
        return f"{scheme}://{urlsplit(url).hostname}"
    return f"{scheme}://" if found else "given"


def _checked(url: str) -> str:
    try:
        if httpx.URL(url).host and urlsplit(url).hostname:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise InputError("An alert's URL has no valid host and port.")


def _apprise(services: apprise.Apprise, pages: bool, message: Message) -> None:
    if pages and message.digest == "backfill":
        return
    if not services.notify(message.body, message.title, body_format=apprise.NotifyFormat.TEXT):
        raise DeliveryError("the service did not take it")


def _webhook(url: str, secret: str | None, message: Message) -> None:
    if message.digest:
        events = [event.model_dump(mode="json") for event in message.events]
        digest = {
            "specversion": "1.0",
            "id": message.id,
            "source": "graphire",
            "type": "graphire.digest",
            "time": events[-1]["time"],
            "datacontenttype": "application/json",
            "data": {
                "reason": message.digest,
                "title": message.title,
                "link": message.link,
                "events": events,
            },
        }
        body = json.dumps(digest).encode()
    else:
        body = message.events[0].model_dump_json().encode()
    headers = {"Content-Type": "application/cloudevents+json; charset=UTF-8"}
    if secret:
        headers["X-Graphire-Signature"] = (
            f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"
        )
    _post(url, content=body, headers=headers)


def _alertmanager(url: str, message: Message) -> None:
    event = message.events[0]
    if message.digest:
        labels = {"alertname": "GraphireDigest", "reason": message.digest, "digest": message.id}
    else:
        name = f"GraphireIntent{event.type.name.title()}"
        labels = {"alertname": name, "space": event.space, "intent_id": event.subject}
    alert = {
        "labels": labels | {"severity": "info" if message.digest == "backfill" else "warning"},
        "annotations": {"summary": message.title, "description": message.body},
        "generatorURL": message.link,
        "startsAt": (now := datetime.now(UTC)).isoformat(),
        "endsAt": (now + FIRING).isoformat(),
    }
    _post(url, json=[alert])


def _post(url: str, **request: Any) -> None:
    try:
        response = httpx.post(url, timeout=TIMEOUT_SECONDS, **request)
    except httpx.HTTPError as error:
        raise DeliveryError(type(error).__name__) from None
    if not response.is_success:
        raise DeliveryError(f"HTTP {response.status_code}")
