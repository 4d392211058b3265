import json

import httpx
import pytest

from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.settings import Settings
from graphire_stream.web.guard import guard
from tests.support import sample
from tests.support.processes import graphire

INTENTS = "/api/spaces/default/intents"


def client(url, **headers):
    return httpx.Client(base_url=url, headers=headers, trust_env=False)


def test_the_inbox_sorts_searches_and_pages(serve):
    api = client(serve())

    everything = api.get(INTENTS).json()["intents"]
    (found,) = api.get(INTENTS, params={"search": "TIP"}).json()["intents"]

    sizes = [intent["size"] for intent in everything]
    assert sizes == sorted(sizes, reverse=True)
    assert api.get(INTENTS, params={"offset": 1, "limit": 2}).json()["intents"] == everything[1:3]
    detail = api.get(f"{INTENTS}/{found['intent_id']}").json()
    assert sample.true_intent(detail) == "tip_driver"
    assert (
        sum(detail["history"]["counts"])
        == sum(found["sparkline"])
        == pytest.approx(found["size"], abs=3)
    )
    assert {node["role"] for node in detail["graph"]["nodes"]} == {"clique", "member", "neighbour"}


def test_a_mistake_gets_its_status_and_a_reason(serve):
    api = client(serve())
    decisions = f"{INTENTS}/{api.get(INTENTS).json()['intents'][0]['intent_id']}/decisions"
    responses = [
        api.get(INTENTS, params={"sort": "sideways"}),
        api.post(decisions, json={"action": "accept", "name": " "}),
        api.get(f"{INTENTS}/nope"),
        api.get("/api/spaces/nope/intents"),
        api.post(decisions, json={"action": "undo"}),
    ]
    assert [response.status_code for response in responses] == [400, 400, 404, 404, 409]
    assert all(response.json()["error"] for response in responses)


def test_another_site_can_neither_read_nor_write(serve):
    url = serve()
    forget, body = "/api/spaces/default/forget", {"user": "c1"}

    assert client(url, Host="evil.example").get(INTENTS).status_code == 403
    assert client(url, Origin="https://evil.example").post(forget, json=body).status_code == 403
    assert client(url, Origin="null").post(forget, json=body).status_code == 403
    assert client(url).post(forget, content=json.dumps(body)).status_code == 415
    assert client(url, Origin=url).post(forget, json=body).status_code == 200
    assert "default-src 'self'" in client(url).get("/").headers["Content-Security-Policy"]


def test_a_token_is_asked_for_everything_but_the_probes(serve):
    url = serve(token="sesame", public_url="https://graphire.example")
    for path in (INTENTS, "/metrics"):
        assert client(url, Authorization="Bearer wrong").get(path).status_code == 401
        assert (
            client(url, Authorization="Bearer sesame", Host="graphire.example").get(path).is_success
        )
    assert client(url).get("/healthz").is_success


def test_any_address_but_loopback_needs_a_token():
    with pytest.raises(InputError, match="GRAPHIRE_TOKEN"):
        guard(Settings(host="0.0.0.0"))


def test_commands_go_through_a_running_owner_and_a_backup_carries_on(serve, state, tmp_path):
    api = client(serve(token="sesame"), Authorization="Bearer sesame")
    tips = api.get(INTENTS, params={"search": "tip"}).json()["intents"][0]["intent_id"]

    graphire("intents", "accept", tips, "tipping", "--state", state)
    graphire("state", "backup", tmp_path / "backup", "--state", state)
    graphire("state", "restore", tmp_path / "backup", "--state", tmp_path / "restored")
    again = graphire("discover", sample.TRAFFIC, "--state", tmp_path / "restored")

    listed = json.loads(
        graphire("intents", "list", "--json", "--state", tmp_path / "restored").stdout
    )
    assert listed == api.get(INTENTS, params={"status": "all"}).json()["intents"]
    assert {intent["name"] for intent in listed} == {"tipping", None}
    assert "new intent" not in again.stderr
    assert not list(state.glob("backup-*"))


def test_a_reader_starts_from_themes_and_accepts_without_typing(serve, state):
    api = client(serve())
    themes = api.get("/api/spaces/default/themes").json()
    theme = next(each for each in themes if each["novel"])
    listed = api.get(INTENTS, params={"theme": theme["name"]}).json()["intents"]

    counts = [each["count"] for each in themes]
    assert counts == sorted(counts, reverse=True)
    assert [i["intent_id"] for i in listed] == [i["intent_id"] for i in theme["novel"]]
    accepted = graphire("intents", "accept", listed[0]["intent_id"], "--state", state).stdout
    assert f"is accepted: {listed[0]['offered_name']}" in accepted


def test_a_command_that_only_asks_the_owner_does_not_load_the_engine(serve, state):
    serve()
    result = graphire("coverage", "--state", state, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "Utterances: " in result.stdout
    assert "httpx" in imported
    assert not imported & {"numpy", "faiss", "rocksdict", "aiohttp"}
