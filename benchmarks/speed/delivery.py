"""From an event on the topic to its destination, through `graphire alert`."""

import re
from collections.abc import Callable
from contextlib import closing
from itertools import count

from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import command, timed
from graphire_stream.contracts.events import Event
from tests.alerts.events import event, publish
from tests.support.brokers import Deployment
from tests.support.processes import Service
from tests.support.receivers import Mailbox, Webhook

BACKLOGS = (10, 20_000)
_NUMBERS = count()


def delivery(bench: Bench) -> list[dict]:
    """Seconds, to servers on loopback. A backlog's time and a restart's include the start."""
    with bench.kafka() as kafka, Webhook() as server, Mailbox() as mailbox:
        urls = {
            "a webhook": server.url,
            "Alertmanager's API": f"alertmanager://{server.address}",
            "Apprise, by HTTP": f"json://{server.address}",
            "Apprise, by mail": mailbox.url,
        }
        rows = []
        for name, url in urls.items():
            found = [_timings(kafka, url, backlog) for backlog in BACKLOGS]
            cells = {task: " / ".join(f"{each[task]:.2f}" for each in found) for task in found[0]}
            rows.append({"destination": name, **cells})
    return rows


def _timings(shared: Deployment, url: str, backlog: int) -> dict[str, float]:
    prefix = f"delivery-{next(_NUMBERS)}"
    (folder := shared.folder / prefix).mkdir()
    with closing(Deployment(shared.broker, shared.address, prefix, folder)) as kafka:
        kafka.create("novel-intents")
        publish(kafka, *_events(backlog))

        def alert_until(condition: Callable[[Service], object]) -> None:
            service = kafka.start("alert", "--to", url)
            service.until(lambda: condition(service), seconds=600)

        def one_more() -> None:
            publish(kafka, *_events(1))
            (service := kafka.services[-1]).until(lambda: _delivered(service))

        seconds = {"--test": command("alert", "--test", "--to", url).seconds}
        seconds["a backlog"] = timed(alert_until, lambda each: _delivered(each) == backlog)
        kafka.services[-1].stop()
        seconds["a restart"] = timed(alert_until, lambda each: "Alerting" in each.output())
        seconds["one event"] = timed(one_more)
        return seconds


def _events(how_many: int) -> list[Event]:
    return [event(f"intent-{next(_NUMBERS)}") for _ in range(how_many)]


def _delivered(service: Service) -> int:
    return sum(map(int, re.findall(r'"Delivered to .*"events": (\d+)', service.output())))
