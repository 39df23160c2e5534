"""Downloading from a mirror that HF_ENDPOINT names: here a server on the loopback interface."""

import json
import socket
import sys
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nlplab.engine.errors import InputError, RunError
from nlplab.engine.hub.files import fetch, find, pinned

hub = pytest.importorskip("huggingface_hub")
constants = pytest.importorskip("huggingface_hub.constants")

COMMIT = "a" * 40
COMMON = ["config.json", "vocab.txt", "modeling.py", "tf_model.h5", "training_args.bin"]
MODELS = {
    "both": [*COMMON, "pytorch_model.bin", "model.safetensors"],
    "old": [*COMMON, "pytorch_model.bin"],
    "bare": COMMON,
}


class Mirror(BaseHTTPRequestHandler):
    """Each file holds its own name. Like some real mirrors, it gives no reason for a 404."""

    def do_GET(self):
        _, name, *rest = self.path.removeprefix("/api/models").strip("/").split("/")
        revision = rest[1] if rest else "main"
        known = name in MODELS and revision in ("main", COMMIT)
        files = [{"rfilename": each} for each in MODELS.get(name, ())]
        listing = json.dumps({"id": f"lab/{name}", "sha": COMMIT, "siblings": files})
        body = (listing if self.path.startswith("/api") else rest[-1]).encode()
        self.send_response(200 if known else 503 if name == "busy" else 404)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    for scheme in ("all", "http", "https", "no"):
        monkeypatch.delenv(f"{scheme}_proxy", raising=False)
        monkeypatch.delenv(f"{scheme.upper()}_PROXY", raising=False)
    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        if host != "127.0.0.1":
            pytest.fail(f"HF_ENDPOINT was passed over for {host}")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    hub.close_session()
    yield
    hub.close_session()
    server.shutdown()
    server.server_close()


@pytest.fixture
def deaf():
    """An address of our own at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("name", "weights"), [("both", "model.safetensors"), ("old", "pytorch_model.bin")]
)
def test_only_the_data_is_fetched_and_then_found_offline(name, weights):
    small = fetch(f"hf:lab/{name}", with_weights=False)
    assert len([*small.iterdir()]) == 2 and find(f"hf:lab/{name}") is None
    folder = fetch(f"hf:lab/{name}", lambda *_: None)
    assert {file.read_text() for file in folder.iterdir()} == {"config.json", "vocab.txt", weights}
    assert find(f"hf:lab/{name}") == folder == find(pinned(f"hf:lab/{name}", folder))


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("both@v9", InputError, "lab/both has no revision 'v9'"),
        ("none", InputError, r"127\.0\.0\.1:\d+ has no open model called lab/none"),
        ("none@v9", InputError, "no open model called lab/none"),
        ("bare", InputError, "neither model.safetensors nor"),
        ("busy", RunError, "503.*HF_ENDPOINT"),
    ],
)
def test_a_refusal_is_told_apart(name, kind, message):
    with pytest.raises(kind, match=message):
        fetch(f"hf:lab/{name}")


def test_an_unreachable_host_is_named_without_its_password(monkeypatch, deaf):
    monkeypatch.setenv("HF_ENDPOINT", f"http://me:secret@{deaf}")
    with pytest.raises(RunError, match=f"from {deaf}: .*HF_ENDPOINT") as caught:
        fetch("hf:lab/both")
    assert "secret" not in str(caught.value)


def test_a_missing_socks_library_is_named(monkeypatch, deaf):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{deaf}")
    monkeypatch.setitem(sys.modules, "socksio", None)
    with pytest.raises(RunError, match=r"pip install socksio.*HF_ENDPOINT"):
        fetch("hf:lab/both")
