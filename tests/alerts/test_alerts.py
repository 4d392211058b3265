import email
import email.policy
import hashlib
import hmac
import os
import shutil
import subprocess
from datetime import UTC, datetime

import httpx
import pytest
from aiosmtpd.controller import Controller

from graphire_stream.alerts.destinations import destination
from graphire_stream.alerts.messages import Message
from graphire_stream.alerts.pacing import Pacer
from graphire_stream.alerts.rules import rules_by_url
from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.events import Event, EventType, Example, NearestKnown, NovelIntent
from graphire_stream.contracts.settings import Settings
from tests.support.processes import eventually, free_port, is_listening
from tests.support.receivers import Webhook

ALERTMANAGER = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
PAGE = "https://graphire.example"


def event(
    name, kind=EventType.DISCOVERED, space="default", label="can I tip the driver", **changes
):
    intent = NovelIntent(
        intent_id=name,
        label=label,
        keywords=["tip"],
        size=14,
        first_seen=datetime(2026, 3, 1, tzinfo=UTC),
        confidence=0.9,
        nearest_known=NearestKnown(intent="delivery_fee", similarity=0.4),
        examples=[Example(id="1", text=label), Example(id="2", text="add a gratuity")],
    )
    return Event.about(
        intent.model_copy(update=changes), kind, space, datetime(2026, 3, 3, tzinfo=UTC)
    )


def publish(kafka, *events):
    kafka.produce([e.model_dump_json().encode() for e in events], "novel-intents")


def subjects(webhook):
    return [
        d.get("subject") or (d["data"]["reason"], len(d["data"]["events"]))
        for d in webhook.documents()
    ]


def test_a_backlog_is_one_digest_and_a_restart_repeats_nothing(kafka):
    kafka.create("novel-intents")
    publish(kafka, event("a"), event("b"), event("a", EventType.GREW))
    with Webhook() as webhook:
        first = kafka.start("alert", "--to", webhook.url, env={"GRAPHIRE_WEBHOOK_SECRET": "key"})
        first.until(webhook.documents)
        publish(kafka, event("c"))
        first.until(lambda: len(webhook.requests) == 2)
        first.stop()

        second = kafka.start("alert", "--to", webhook.url)
        publish(kafka, event("c"), event("c", EventType.SURGED, revision=2))
        second.until(lambda: len(webhook.requests) >= 3)
        second.stop()

    assert subjects(webhook) == [("backlog", 2), "c", "c"]
    assert webhook.documents()[-1]["type"] == EventType.SURGED
    headers, body = webhook.requests[1]
    assert Event.model_validate_json(body) == event("c")
    assert (
        headers["X-Graphire-Signature"]
        == "sha256=" + hmac.new(b"key", body, hashlib.sha256).hexdigest()
    )


def test_a_dead_destination_blocks_no_other_and_loses_nothing(kafka):
    kafka.create("novel-intents")
    with Webhook(status=503) as dead, Webhook() as alive:
        alert = kafka.start("alert", "--to", dead.url, "--to", alive.url)
        alert.until(lambda: alert.output().count("Alerting") == 2)
        publish(kafka, event("a"))
        alert.until(lambda: subjects(alive) == ["a"] and dead.refused >= 2)
        alert.kill()

        dead.status = 200
        again = kafka.start("alert", "--to", dead.url)
        again.until(lambda: subjects(dead) == ["a"])
    assert "HTTP 503" in alert.output()
    assert "secret-path" not in alert.output()


def test_a_storm_and_a_backfill_are_digests(kafka):
    kafka.create("novel-intents")
    publish(kafka, *(event(f"old {n}", backfill=True) for n in range(3)))
    with Webhook() as webhook:
        alert = kafka.start("alert", "--to", webhook.url)
        alert.until(lambda: webhook.documents() and "Alerting" in alert.output())
        publish(kafka, *(event(f"new {n}") for n in range(20)))
        alert.until(lambda: len(webhook.requests) == 2)
    assert subjects(webhook) == [("backfill", 3), ("storm", 20)]


def test_after_a_storm_alerts_gather_for_a_minute_and_failures_back_off():
    pacer = Pacer(backfill=False)
    pacer.heard(0)
    assert [pacer.due(now, 9, 0) for now in (0.5, 1)] == [None, "storm"]
    pacer.sent(1, "storm", 0)
    pacer.heard(2)
    assert [pacer.due(now, 1, 0) for now in (30, 61)] == [None, "single"]
    assert [pacer.failed(61) for _ in range(11)] == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]
    assert pacer.due(100, 1, 0) is None


def test_rules_route_by_space_type_size_confidence_and_nearest_known(tmp_path):
    (tmp_path / "r.toml").write_text(
        '[[rule]]\nto = "json://a"\nspaces = "uk-*"\nevents = ["grew"]\nmin_size = 10\n'
        'min_confidence = 0.8\nnearest_known = ["delivery_*"]\n'
    )
    ((rule,),) = rules_by_url(Settings(rules=tmp_path / "r.toml")).values()
    matching = {"kind": EventType.GREW, "space": "uk-en"}
    changes = {
        "kind": EventType.SURGED,
        "space": "us",
        "size": 9,
        "confidence": 0.7,
        "nearest_known": None,
    }

    assert rule.matches(event("a", **matching))
    assert not any(
        rule.matches(event("a", **matching | {name: value})) for name, value in changes.items()
    )


def test_a_url_that_cannot_work_is_refused_without_being_shown():
    with pytest.raises(InputError) as refusal:
        destination("nosuchservice://hunter2", Settings())
    assert "hunter2" not in str(refusal.value)


def test_an_utterance_pings_no_one_and_links_nowhere():
    label = "<!channel> @everyone <@U1> <at>all</at> [click](https://evil.example) &lt;!here&gt;"
    with Webhook() as webhook:
        deliver = destination(webhook.url.replace("http", "json"), Settings())
        deliver(Message([event("a", label=label)], PAGE))
        deliver(Message([event("a", label=label)], PAGE, "storm"))

    for document in webhook.documents():
        text = document["title"] + document["message"]
        assert "everyone" in text
        assert not [
            mark for mark in ("<", "@", "](", "://evil", "evil.example", "&lt") if mark in text
        ]


def test_an_email_has_the_label_size_trend_examples_and_link():
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    url = f"mailto://127.0.0.1:{server.port}?from=graphire@example.com&to=team@example.com"
    destination(url, Settings())(Message([event("abc")], PAGE))
    server.stop()

    assert inbox[0]["Subject"] == "New intent: can I tip the driver"
    body = inbox[0].get_body(("plain", "html")).get_content()
    for part in ("utterances", "14", "Trend", "gratuity", f"{PAGE}/#/default/intents/abc"):
        assert part in body


@pytest.mark.skipif(
    not ALERTMANAGER and not os.environ.get("CI"), reason="Alertmanager is not installed"
)
def test_alertmanager_shows_our_alert(tmp_path):
    (tmp_path / "a.yml").write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    port = free_port()
    options = [
        f"--config.file={tmp_path}/a.yml",
        f"--storage.path={tmp_path}",
        "--cluster.listen-address=",
    ]
    with subprocess.Popen(
        [ALERTMANAGER, *options, f"--web.listen-address=127.0.0.1:{port}"]
    ) as process:
        try:
            eventually(lambda: is_listening(port))
            destination(f"alertmanager://127.0.0.1:{port}", Settings())(
                Message([event("abc")], PAGE)
            )
            (alert,) = httpx.get(f"http://127.0.0.1:{port}/api/v2/alerts", trust_env=False).json()
        finally:
            process.kill()

    assert alert["status"]["state"] == "active"
    assert (alert["labels"]["alertname"], alert["labels"]["intent_id"]) == (
        "GraphireIntentDiscovered",
        "abc",
    )
    assert alert["annotations"]["summary"] == "New intent: can I tip the driver"
