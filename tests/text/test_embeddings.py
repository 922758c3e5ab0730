import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from brain._app.plugins import open_brain
from brain._senses.errors import BrainWarning
from brain._text.embeddings import embedder

SENSES = (("sign in", "login"), ("logo",), ("cache",))


@pytest.fixture
def choose(brain, home, monkeypatch):
    """Turn embeddings on, with this in the user's own config."""

    def choose(user_config="", brain_config=""):
        monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
        (home / "plainbrain").mkdir(exist_ok=True)
        (home / "plainbrain" / "config.yaml").write_text(user_config)
        (brain.path / "config.yaml").write_text(f"semantic: {{enabled: true}}\n{brain_config}")

    return choose


class Endpoint(BaseHTTPRequestHandler):
    """Embeds a text as the senses that it has a word for."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.texts += texts
        vectors = [[3.0 * any(word in text for word in sense) for sense in SENSES] for text in texts]
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(
            json.dumps({"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}).encode()
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.texts, server.status = [], 200
        server.config = f"embeddings: {{url: 'http://127.0.0.1:{server.server_port}', model: toy}}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def evidence_for_a_paraphrase(brain):
    id = brain.loops.open("Users cannot sign in").id
    brain.observe([{"id": "c1", "kind": "commit", "text": "Repair the login for accounts"}])
    brain.tick()
    return brain.loops.get(id).evidence


def test_embeddings_are_off_until_turned_on(brain):
    assert embedder(open_brain(brain.path)) is None
    assert evidence_for_a_paraphrase(brain) == ()


def test_a_text_is_embedded_once(brain, choose, endpoint):
    choose(endpoint.config)
    texts = ["the cache is cold", "login", "login"]
    assert embedder(open_brain(brain.path)).scores("sign in", texts) == [0, 1, 1]
    assert embedder(open_brain(brain.path)).vectors(texts[::-1]).argmax(axis=1).tolist() == [0, 0, 2]
    assert endpoint.texts.count("login") == 1


def test_a_damaged_cache_is_replaced(brain, choose, endpoint):
    choose(endpoint.config)
    (brain.path / "local" / "vectors.sqlite").write_text(
        "not a database, but long enough to look like one" * 9
    )
    assert embedder(open_brain(brain.path)).scores("login", ["sign in"]) == [1]


@pytest.mark.parametrize(("calibrated", "evidence"), [("loops: {semantic_model: toy}", ("c1",)), ("", ())])
def test_loops_use_only_the_model_that_their_thresholds_are_for(
    brain, choose, endpoint, calibrated, evidence
):
    choose(endpoint.config, calibrated)
    assert evidence_for_a_paraphrase(brain) == evidence


@pytest.mark.parametrize("broken", ["folder", "endpoint"])
def test_a_model_that_fails_gives_one_warning_and_the_lexical_result(brain, choose, endpoint, home, broken):
    endpoint.status = 401
    choose(
        f"semantic: {{model: '{home}'}}" if broken == "folder" else endpoint.config,
        "loops: {semantic_model: toy}",
    )
    id = brain.loops.open("Thumbnails are not rotated").id
    brain.observe([{"id": "c1", "kind": "commit", "text": "Rotate thumbnails"}])
    with pytest.warns(BrainWarning, match="compared by their words") as warned:
        brain.tick()
    assert len(warned) == 1
    assert brain.loops.get(id).resolved_by == "c1"


def test_an_endpoint_without_its_key_does_not_stop_recall(brain, choose):
    brain.memory.ingest([{"id": "e1", "text": "The kiln cracked"}])
    choose("embeddings: {url: 'http://127.0.0.1:9/v1', model: toy, key_env: UNSET_KEY}")
    with pytest.warns(BrainWarning, match="UNSET_KEY, is not set"):
        assert [hit.id for hit in brain.memory.recall("kiln")] == ["e1"]


@pytest.mark.live
def test_the_default_model_finds_a_paraphrase(brain, choose):
    choose()
    assert evidence_for_a_paraphrase(brain) == ("c1",)
