"""The guard in front of Dagster's UI. test_up.py has the real UI behind it."""

import socket
import threading
from base64 import b64encode
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from starlette.responses import PlainTextResponse
from starlette.websockets import WebSocket

from gleanery.portal.access import Access
from pipelines.serving.dagster_ui import guarded

PASSWORD = "a long phrase"
LOGIN = {"Authorization": f"Basic {b64encode(f'anyone:{PASSWORD}'.encode()).decode()}"}
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
PROXIED = {"X-Forwarded-For": "203.0.113.9", "Origin": "https://runs.example"}


async def answer_anyone(scope, receive, send):
    if scope["type"] == "websocket":
        await WebSocket(scope, receive, send).accept()
    else:
        await PlainTextResponse("")(scope, receive, send)


@contextmanager
def serving(access, headers):
    server = uvicorn.Server(uvicorn.Config(guarded(answer_anyone, access), log_config=None, lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            headers = {"Host": "localhost:3000"} | headers
            with httpx.Client(base_url=address, headers=headers, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize(
    ("access", "headers", "status"),
    [
        (Access(), {}, 200),
        (Access(), {"Origin": "http://localhost:3000", "Sec-Fetch-Site": "same-origin"}, 200),
        (Access(), {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 200),
        (Access(), {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        (Access(), {"Host": "other.example", "Origin": "http://other.example"}, 400),
        (Access(), {"Origin": "http://other.example"}, 403),
        (Access(), {"Origin": "http://localhost:8080"}, 403),
        (Access(), {"Origin": "null"}, 403),
        (Access(), {"X-Forwarded-For": "203.0.113.9"}, 403),
        (Access(PASSWORD), {}, 401),
        (Access(PASSWORD), LOGIN, 200),
        (Access(PASSWORD), LOGIN | PROXIED, 403),
        (Access(PASSWORD, frozenset({"runs.example"})), LOGIN | PROXIED, 200),
    ],
)
def test_requests_and_websockets_get_the_same_checks(access, headers, status):
    with serving(access, headers) as client:
        assert client.post("/graphql").status_code == status
        assert client.get("/graphql", headers=UPGRADE).status_code == (101 if status == 200 else status)


def test_a_link_cannot_carry_a_mutation():
    with serving(Access(), {}) as client:
        assert client.get("/graphql", params={"query": "mutation {}"}).status_code == 405
