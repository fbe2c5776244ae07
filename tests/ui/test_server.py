import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.serving import Server
from workbench.errors import WorkbenchError
from workbench.ui import server as serving

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
DOORS = [
    pytest.param("/", {}, 200, id="page"),
    pytest.param("/assets/editor.min.js", {}, 200, id="asset"),
    pytest.param("/editor/language", {}, 200, id="route"),
    pytest.param("/_stcore/stream", WEBSOCKET, 101, id="websocket"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("workspace")) as server:
        yield server
    assert "Traceback" not in server.output()


@pytest.fixture(scope="module")
def cookie(server):
    return {"Cookie": get(server, f"/?token={server.token}").headers["Set-Cookie"].partition(";")[0]}


def get(server, path, **headers):
    """Always connects to the test's own server, whatever the headers claim."""
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.read()
        return response


@pytest.mark.parametrize(("path", "headers", "accepted"), DOORS)
def test_the_token_is_needed(server, cookie, path, headers, accepted):
    assert get(server, path, **headers).status == 403
    assert get(server, f"{path}?token=%E9%94%99", **headers).status == 403
    assert get(server, path, **headers, Cookie=cookie["Cookie"] + "x").status == 403
    assert get(server, path, **headers, **cookie, Origin=server.origin).status == accepted


@pytest.mark.parametrize(("path", "headers", "accepted"), DOORS)
def test_other_hosts_and_origins_are_refused_even_with_the_token(server, cookie, path, headers, accepted):
    for origin in ("http://other.invalid", "http://127.0.0.1:1", "null"):
        assert get(server, path, **headers, **cookie, Origin=origin).status == 403
    for name, status in [("other.invalid", 403), ("localhost.invalid", 403), ("localhost", accepted)]:
        host = f"{name}:{server.port}"
        assert get(server, path, **headers, **cookie, Host=host, Origin=f"http://{host}").status == status


def test_the_page_keeps_its_cookie_and_its_requests_to_itself(server):
    headers = get(server, f"/?token={server.token}").headers
    assert headers["Set-Cookie"].endswith("HttpOnly; SameSite=Strict")
    assert "default-src 'self' data: blob:;" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_a_taken_default_port_gives_way_to_a_free_one_on_loopback(server, monkeypatch):
    monkeypatch.setattr(serving, "DEFAULT_PORT", server.port)
    with serving.listen(None) as listener:
        address, port = listener.getsockname()
    assert address == "127.0.0.1"
    assert port != server.port


def test_a_taken_port_that_was_asked_for_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(WorkbenchError, match="is in use"):
        serving.listen(taken.getsockname()[1])


def test_ctrl_c_ends_it_quietly(tmp_path):
    with Server(tmp_path) as server:
        assert get(server, f"/?token={server.token}").status == 200
        assert server.stop() == 0
    assert server.output().endswith("Ctrl+C stops it.\n")
