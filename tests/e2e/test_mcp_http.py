"""Streamable HTTP and the HTTP server beneath it, with handlers that can be told to misbehave."""

import base64
import json
import re
import socket
import time
from contextlib import ExitStack, closing

import pytest
from support.harness import PATIENCE, unwrap
from support.mcp_wire import (
    STATELESS_META,
    FixtureHttp,
    await_running,
    begin_post,
    events_in,
    stateless_headers,
    tool_call,
)

FOREVER = 600_000
PING = b'{"jsonrpc":"2.0","id":1,"method":"ping"}'
HEAD = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
SIZED = HEAD + b"Content-Length: %d\r\n" % len(PING)


@pytest.fixture
def server(tmp_path):
    with closing(FixtureHttp(tmp_path)) as running:
        yield running


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE)


def everything_from(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def new_session(server):
    greeting = server.message("initialize", {"protocolVersion": "2025-11-25"})
    return {"Mcp-Session-Id": server.exchange("POST", "/mcp", greeting)[1]["Mcp-Session-Id"]}


RAW = {
    "pipelined": (SIZED + b"\r\n" + PING + SIZED + b"Connection: close\r\n\r\n" + PING, [200, 200]),
    "chunked": (
        HEAD
        + b"Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(PING), PING),
        [200],
    ),
    "HTTP/1.0": (SIZED.replace(b"1.1", b"1.0") + b"\r\n" + PING, [200]),
    "not HTTP": (b"hello there\r\n\r\n", [400]),
    "two lengths": (SIZED + b"Content-Length: 3\r\n\r\n" + PING, [400]),
    "large headers": (HEAD + b"Cookie: " + b"x" * 40_000 + b"\r\n\r\n", [431]),
    "large body": (HEAD + b"Content-Length: 5000000\r\n\r\n" + b"x" * 5_000_000, [413]),
    "large chunk": (HEAD + b"Transfer-Encoding: chunked\r\n\r\nffffff\r\nx", [413]),
    "never finished": (SIZED + b"\r\n{", [408]),
    "silent": (b"", []),
}


@pytest.mark.parametrize("case", RAW)
def test_raw_requests(server, case):
    sent, statuses = RAW[case]
    with connect(server) as connection:
        connection.sendall(sent)
        assert list(map(int, re.findall(rb"HTTP/1.1 (\d{3}) ", everything_from(connection)))) == statuses
    assert server.call("echo") == {}


def test_a_client_that_waits_to_be_asked_for_its_body_is_asked(server):
    with connect(server) as connection:
        connection.sendall(SIZED + b"Expect: 100-continue\r\nConnection: close\r\n\r\n")
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(PING)
        assert everything_from(connection).startswith(b"HTTP/1.1 200 ")


def test_at_the_limit_the_longest_idle_connection_makes_room(server):
    with ExitStack() as stack:
        idle = [stack.enter_context(connect(server)) for _ in range(32)]
        time.sleep(1.2)  # A younger connection's request may be on its way.
        assert server.request("ping")["result"] == {}
        assert everything_from(idle[0]) == b""


def test_connections_past_the_limit_are_refused(server):
    with ExitStack() as stack:
        for _ in range(32):
            stack.enter_context(
                closing(begin_post(server, server.message("tools/call", tool_call("wait", ms=FOREVER))))
            )
        refusal = everything_from(stack.enter_context(connect(server)))
    assert refusal.startswith(b"HTTP/1.1 503 ")
    assert b"32 connections" in refusal


@pytest.mark.parametrize(
    ("method", "body", "headers", "status"),
    [
        ("GET", None, {}, 405),
        ("DELETE", None, {}, 405),
        ("POST", PING, {"Content-Type": "text/plain"}, 415),
        ("POST", PING, {"Content-Type": "Application/JSON; charset=utf-8", "Accept": None}, 200),
        ("POST", PING, {"MCP-Protocol-Version": "1999-01-01"}, 400),
        ("POST", b"{nope", {}, 400),
        ("POST", b"", {}, 400),
        ("POST", b"[" * 100_000, {}, 400),
        ("POST", b'{"jsonrpc":"2.0","method":"notifications/initialized"}', {}, 202),
        ("POST", b"[%s]" % PING, {}, 200),
        ("POST", b"[%s]" % PING, {"MCP-Protocol-Version": "2025-06-18"}, 400),
    ],
    ids=lambda value: str(value)[:20],
)
def test_statuses(server, method, body, headers, status):
    assert server.exchange(method, "/mcp", body, headers)[0] == status


def test_a_large_message_goes_both_ways(server):
    text = 'é"\n' * 300_000
    assert server.call("echo", text=text) == {"text": text}


def test_a_name_may_be_mirrored_in_base64(server):
    message = server.message("resources/read", {"uri": "test://é", "_meta": STATELESS_META})
    for name, status in (("test://é", 200), ("test://e", 400)):
        encoded = {"Mcp-Name": f"=?base64?{base64.b64encode(name.encode()).decode()}?="}
        assert server.exchange("POST", "/mcp", message, stateless_headers(message) | encoded)[0] == status


def test_the_reply_is_plain_json_unless_progress_goes_first(server):
    def wait(ms, headers=None):
        message = server.message("tools/call", tool_call("wait", {"progressToken": 5}, ms=ms))
        return server.exchange("POST", "/mcp", message, headers)[1:]

    headers, body = wait(1200, {"Accept": "application/json"})
    assert (headers["Content-Type"], unwrap(json.loads(body))) == ("application/json", {"waited": True})

    headers, body = wait(2500)
    first, *_, last = events_in(body)
    assert headers["Content-Type"] == "text/event-stream"
    assert (first["params"]["progressToken"], unwrap(last)) == (5, {"waited": True})


def test_a_cancellation_reaches_only_its_own_clients_call(server):
    call = server.message("tools/call", tool_call("wait", ms=FOREVER))
    cancellation = {
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": {"requestId": call["id"]},
    }
    mine, theirs = new_session(server), new_session(server)
    with ExitStack() as stack:
        own, *_ = [stack.enter_context(closing(begin_post(server, call, who))) for who in (mine, theirs, {})]
        await_running(server, 3)
        for who in ({}, new_session(server), mine):
            assert server.exchange("POST", "/mcp", cancellation, who)[0] == 202
        assert own.getresponse().read() == b""
        assert server.call("count") == {"running": 2}


def test_hanging_up_cancels(server):
    call = server.message("tools/call", tool_call("wait", STATELESS_META, ms=FOREVER))
    with closing(begin_post(server, call, stateless_headers(call))):
        await_running(server, 1)
    await_running(server, 0)


def test_an_early_answer_does_not_leave_the_client_on_a_stuck_connection(server):
    _, headers, body = server.exchange(
        "POST", "/mcp", server.message("tools/call", tool_call("stuck", ms=FOREVER))
    )
    assert json.loads(body)["result"] == {"content": [{"type": "text", "text": "Given up."}], "isError": True}
    assert headers["Connection"] == "close"
    await_running(server, 1)
