"""A shared HTTP server: TLS, CORS, proxies, limits, draining, metrics, logs and health."""

import http.client
import json
import shutil
import signal
import socket
import sqlite3
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from prometheus_client.parser import text_string_to_metric_families
from servers.certificates import self_signed
from servers.server import wait_until
from support.harness import PATIENCE, TOKEN, ToolError, unwrap

SIGNED_IN = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
APP = "https://app.example.com"


def call(sql):
    params = {"name": "run_sql", "arguments": {"sql": sql}}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def ping(server, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return server.exchange("POST", "/mcp", server.message("ping"), headers)


def begin(connection, sql):
    """Returns once the server has the call, of which it reports progress."""
    message = json.loads(call(sql))
    message["params"]["_meta"] = {"progressToken": 1}
    connection.request("POST", "/mcp", json.dumps(message), SIGNED_IN | {"Accept": "text/event-stream"})
    return connection.getresponse()


def last_event(response):
    return json.loads(response.read().decode().strip().rpartition("data: ")[2])


def plain(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE))


def secure(server, authority):
    context = ssl.create_default_context(cafile=authority)
    return closing(http.client.HTTPSConnection("localhost", server.port, timeout=PATIENCE, context=context))


def test_tls_serves_calls_and_nothing_in_the_clear(serve_http, pets, tmp_path):
    certificate, key = self_signed(tmp_path)
    limits = "--max-cell", 3_000_000, "--max-bytes", 4_000_000
    server = serve_http(pets, "--tls-certificate", certificate, "--tls-key", key, *limits)
    assert "https://" in server.stderr
    with secure(server, certificate) as connection:
        for size in [1, 1_000_000, 2]:
            connection.request("POST", "/mcp", call(f"SELECT hex(zeroblob({size}))"), SIGNED_IN)
            assert unwrap(json.load(connection.getresponse()))["rows"] == [["00" * size]]
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        ping(server)

    with secure(server, certificate) as connection:
        begin(connection, ENDLESS).close()
    wait_until(
        lambda: server.audit()[-1]["outcome"] == "cancelled", "a closed connection to cancel its query"
    )


def test_a_renewed_certificate_is_served_without_a_restart(serve_http, pets, tmp_path):
    certificate, key = self_signed(tmp_path)
    old = shutil.copy(certificate, tmp_path / "old.crt")
    server = serve_http(pets, "--tls-certificate", certificate, "--tls-key", key)
    new_certificate, new_key = self_signed(tmp_path, "new")
    for source, target, authority in [(new_certificate, certificate, old), (new_key, key, new_certificate)]:
        shutil.copy(source, target)
        with secure(server, authority) as connection:
            connection.request("GET", "/healthz")
            assert connection.getresponse().status == 200


def test_bad_settings_stop_the_start(db_mcp, pets, tmp_path):
    certificate, _ = self_signed(tmp_path)
    _, other_key = self_signed(tmp_path, "other")
    for flags, complaint in [
        (["--tls-certificate", "gone.crt"], "gone.crt cannot be used as a TLS certificate: No such file"),
        (["--tls-certificate", certificate, "--tls-key", other_key], "cannot be used as a TLS key"),
        (["--tls-key", other_key], "needs --tls-certificate"),
        (["--trusted-proxies", "10.0.0.0/33"], "not '10.0.0.0/33'"),
        (["--cors-origins", "app.example.com"], "such as https://"),
        (["--cors-origins", "*", "--no-auth"], "every web page"),
    ]:
        result = db_mcp("server", pets, "--transport", "http", "--port", 0, *flags)
        assert result.returncode == 1 and complaint in result.stderr


def test_cors_is_closed_until_origins_are_named(serve_http, pets):
    def preflight(server, origin):
        asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
        return server.exchange("OPTIONS", "/mcp", None, asked | {"Origin": origin, "Authorization": None})

    closed = serve_http(pets)
    for origin in [APP, "http://localhost:5173"]:
        status, headers, _ = preflight(closed, origin)
        assert (status, headers["Access-Control-Allow-Origin"]) == (403, None)

    server = serve_http(pets, "--cors-origins", f"{APP}/, http://localhost:*")
    for origin in [APP, "http://localhost:5173"]:
        status, headers, _ = preflight(server, origin)
        assert (status, headers["Access-Control-Allow-Origin"]) == (204, origin)
        assert headers["Access-Control-Allow-Headers"] == "authorization"
    status, headers, _ = ping(server, Origin=APP, Authorization=None)
    assert (status, headers["Access-Control-Allow-Origin"]) == (401, APP)
    assert "WWW-Authenticate" in headers["Access-Control-Expose-Headers"]
    for origin in [f"{APP}.evil.test", "http://app.example.com", "null"]:
        assert ping(server, Origin=origin)[0] == 403


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (None, "203.0.113.7", "127.0.0.1"),
        ("10.0.0.0/8", "203.0.113.7", "127.0.0.1"),
        ("127.0.0.1", "198.51.100.1, 203.0.113.7", "203.0.113.7"),
        ("127.0.0.0/8, 10.0.0.0/9", "198.51.100.1, 10.128.0.1, 10.127.0.1", "10.128.0.1"),
        ("127.0.0.1", "[2001:db8::1]:4711", "2001:db8::1"),
        ("127.0.0.1", "203.0.113.7, <script>", "127.0.0.1"),
    ],
)
def test_a_forwarded_address_counts_only_from_a_named_proxy(serve_http, pets, proxies, forwarded, address):
    server = serve_http(pets, "--log-format", "json", *(["--trusted-proxies", proxies] if proxies else []))
    ping(server, X_Forwarded_For=forwarded)
    wait_until(lambda: '"request"' in server.stderr, "the request's line")
    assert json.loads(server.stderr.splitlines()[-1])["address"] == address


def test_an_address_has_a_rate_of_its_own_that_covers_guesses(serve_http, pets):
    server = serve_http(pets, "--address-rate-limit", 3, "--trusted-proxies", "127.0.0.1")
    guesses = [ping(server, Authorization="Bearer guess", X_Forwarded_For="203.0.113.7") for _ in range(3)]
    assert [status for status, _, _ in guesses] == [401] * 3
    status, headers, _ = ping(server, X_Forwarded_For="203.0.113.7")
    assert status == 429 and 1 <= int(headers["Retry-After"]) <= 20
    assert ping(server, X_Forwarded_For="203.0.113.8")[0] == 200


def test_guesses_from_one_ipv6_network_count_together(serve_http, pets):
    server = serve_http(pets, "--rate-limit", 2, "--trusted-proxies", "127.0.0.1")
    addresses = "2001:db8::1", "2001:db8::2", "2001:db8::3:3", "2001:db8:0:1::1"
    statuses = [ping(server, Authorization="Bearer guess", X_Forwarded_For=each)[0] for each in addresses]
    assert statuses == [401, 401, 429, 401]


def test_a_body_is_not_taken_from_a_stranger_or_past_the_limit(serve_http, pets):
    server = serve_http(pets, "--max-body-bytes", 2000)
    for headers, status in [({"Authorization": "Bearer guess"}, 401), ({}, 413)]:
        with plain(server) as connection:
            connection.request("POST", "/mcp", None, SIGNED_IN | headers | {"Content-Length": "2001"})
            assert connection.getresponse().status == status
    with plain(server) as connection:
        connection.request("POST", "/mcp", iter([b" " * 1500] * 2), SIGNED_IN)
        assert connection.getresponse().status == 413
    assert server.rows("SELECT 1") == [[1]]


def test_a_full_queue_refuses_at_once(serve_http, configure, pets):
    server = serve_http(*configure(pets={"path": str(pets), "pool_size": 1}), "--max-queued", 1)
    with plain(server) as running, plain(server) as waiting:
        responses = [begin(running, ENDLESS), begin(waiting, ENDLESS)]
        assert "--max-queued" in server.error("run_sql", sql="SELECT 1")
        assert server.call("list_tables")["total_tables"] > 0
        for response in responses:
            response.close()


def test_a_thousand_idle_connections_shut_no_one_out(serve_http, pets):
    server = serve_http(pets)
    with ExitStack() as stack:
        for _ in range(1000):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        assert server.rows("SELECT 1") == [[1]]
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) != 0


def test_sigterm_lets_a_running_call_finish(serve_http, pets):
    server = serve_http(pets, "--shutdown-grace", PATIENCE)
    server.rows("SELECT 1")
    with closing(sqlite3.connect(pets)) as writer, plain(server) as connection:
        writer.execute("BEGIN EXCLUSIVE")
        response = begin(connection, "SELECT count(*) FROM owners")
        server.process.terminate()
        wait_until(lambda: refuses_connections(server), "the port to close")
        writer.rollback()
        assert unwrap(last_event(response))["rows"][0][0] > 0
    assert server.process.wait(PATIENCE) == 0


@pytest.mark.parametrize(("grace", "second"), [(0.1, None), (10 * PATIENCE, signal.SIGTERM)])
def test_the_end_of_the_grace_or_a_second_signal_cancels(serve_http, pets, grace, second):
    server = serve_http(pets, "--shutdown-grace", grace, "--timeout", 10 * PATIENCE)
    with plain(server) as connection:
        response = begin(connection, ENDLESS)
        server.process.terminate()
        wait_until(lambda: refuses_connections(server), "the port to close")
        if second:
            server.process.send_signal(second)
        with pytest.raises(ToolError, match="cancelled"):
            unwrap(last_event(response))
    assert server.process.wait(PATIENCE) == 0


def test_an_sse_session_is_its_callers_alone_and_ends_with_its_stream(serve_http, pets):
    server = serve_http(pets, "--trusted-proxies", "127.0.0.1", "--shutdown-grace", 10 * PATIENCE)

    def open_stream(connection):
        connection.request("GET", "/sse", None, SIGNED_IN)
        stream = connection.getresponse()
        assert stream.readline() == b"event: endpoint\n"
        return stream, stream.readline().decode().removeprefix("data: ").strip()

    with plain(server) as connection:
        stream, endpoint = open_stream(connection)
        endless = call(ENDLESS).encode()
        assert server.exchange("POST", endpoint, endless, {"X-Forwarded-For": "203.0.113.7"})[0] == 404
        assert server.exchange("POST", endpoint, endless, {"Authorization": None})[0] == 401
        server.rows("SELECT 1")
        assert server.exchange("POST", endpoint, endless)[0] == 202
        stream.close()
    wait_until(lambda: server.audit()[-1]["outcome"] == "cancelled", "the query to be cancelled")
    assert server.exchange("POST", endpoint, endless)[0] == 404

    with plain(server) as connection:
        stream, _ = open_stream(connection)
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0


def test_metrics_count_requests_and_calls_and_name_nothing(serve_http, pets):
    server = serve_http(pets)
    server.rows("SELECT 1")
    server.error("run_sql", sql="DELETE FROM pets")
    server.exchange("GET", "/canary")
    assert server.exchange("GET", "/metrics", None, {"Authorization": None})[0] == 401

    def counts():
        text = server.exchange("GET", "/metrics")[2].decode()
        assert "canary" not in text and "pets" not in text
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return {tuple(s.labels.values()): s.value for s in samples if s.name.endswith("_count")}

    expected = {("/mcp", "200"): 2, ("other", "404"): 1, ("run_sql", "ok"): 1, ("run_sql", "refused"): 1}
    wait_until(lambda: expected.items() <= counts().items(), "the counts")


def test_json_logs_are_json_throughout_and_hold_no_literal(serve_http, pets):
    server = serve_http(pets, "--log-format", "json", env={"MCP_MAX_ROW": "1"})
    server.error("run_sql", sql="SELECT 'canary' FROM nowhere")
    server.exchange("GET", "/canary?token=canary", None, {"Authorization": "Bearer canary"})
    server.close()
    lines = [json.loads(line) for line in server.stderr.splitlines()]
    assert {line["level"] for line in lines} == {"info", "warning"}
    requests = sorted((line["route"], line["status"]) for line in lines if line.get("event") == "request")
    assert requests == [("/mcp", 200), ("other", 404)]
    assert "canary" not in server.stderr and TOKEN not in server.stderr


def test_health_says_only_whether_any_source_can_be_reached(serve_http, pets, tmp_path):
    def health(server):
        status, _, body = server.exchange("GET", "/health", None, {"Authorization": None})
        return status, body

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"postgresql://127.0.0.1:{unused.getsockname()[1]}/canary"
        with ThreadPoolExecutor(8) as pool:
            alone = serve_http(dead)
            assert alone.exchange("POST", "/api/uploads?name=a.csv", b"a\n1\n")[0] == 200
            assert set(pool.map(health, [alone] * 16)) == {(503, b"ERROR. No source can be reached.")}
        assert health(serve_http(dead, pets)) == (200, b"OK")
