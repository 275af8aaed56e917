"""All the concurrent parts of a shared server together: `./dev sanitize threads` has most to find here."""

import json
import signal
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException, HTTPSConnection

import pytest
from servers import valkey
from servers.certificates import self_signed
from servers.server import ROOT
from support.harness import PATIENCE, TOKEN
from support.mcp_wire import ENDLESS
from support.team import reloaded, write_settings

ROUNDS = 4
JOIN = "SELECT count(*) > 0 FROM pets.pets p JOIN kinds.kinds k USING (kind) JOIN pets.owners ON true"


class Caller:
    def __init__(self, server, context, token):
        self.server, self.context, self.token = server, context, token

    def begin(self, method, path, body=None, token=None):
        connection = HTTPSConnection("localhost", self.server.port, timeout=PATIENCE, context=self.context)
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": "application/json"}
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
        return closing(connection)

    def ask(self, *request, status=200, **options):
        with self.begin(*request, **options) as connection:
            response = connection.getresponse()
            text = response.read()
        assert response.status == status, text
        return text

    def tool(self, name, **arguments):
        return json.loads(self.ask("POST", f"/api/tools/{name}", arguments))

    def query(self, n):
        assert self.tool("run_sql", sql=f"SELECT {n % 2} FROM pets.pets LIMIT 1")["rows"] == [[n % 2]]
        assert self.tool("run_sql", sql="SELECT id FROM pets.pets WHERE kind = 'Cat'")["rows"] == []
        self.ask("POST", "/api/download", {"sql": "SELECT * FROM kinds.kinds", "format": "parquet"})

    def join(self, n):
        assert self.tool("run_sql", sql=JOIN)["rows"] == [[True]]

    def learn(self, n):
        self.tool("save_correction", correction=f"Fact {n}.", tables=["pets"], database="pets")
        assert "pets" in str(self.tool("get_context", question=f"Which pets are cats, {n}?"))
        self.ask("GET", "/api/schema")

    def upload(self, n):
        name = json.loads(self.ask("POST", f"/api/uploads?name=up{n}.csv", b"a\n7\n"))["name"]
        assert self.tool("run_sql", sql=f"SELECT a FROM {name}", database=name)["rows"] == [[7]]
        self.ask("DELETE", f"/api/uploads/{name}")

    def sign_in(self, n):
        token = json.loads(self.ask("POST", "/api/login", {"username": "ana", "password": "secret"}))["token"]
        for path in ("/api/me", "/metrics", "/health"):
            self.ask("GET", path, token=token)
        self.ask("POST", "/api/logout", b"", token=token)
        self.ask("GET", "/api/me", token=token, status=401)

    def leave(self, n):
        with self.begin("POST", "/api/tools/run_sql", {"sql": ENDLESS, "database": "pets"}):
            self.query(n)
        with self.begin("GET", "/sse") as connection, connection.getresponse() as stream:
            endpoint = [stream.readline() for _ in range(3)][1].decode().removeprefix("data: ").strip()
            for sql in (ENDLESS, "SELECT 1"):
                call = {"name": "run_sql", "arguments": {"sql": sql, "database": "pets"}}
                self.ask("POST", endpoint, self.server.message("tools/call", call), status=202)
            assert any(b"[[1]]" in line for line in stream)


@pytest.mark.parametrize("extras", [False, True], ids=["alone", "with Valkey and middleware"])
def test_all_answers_are_right_through_reloads_and_a_shutdown(serve_http, pets, tmp_path, request, extras):
    (tmp_path / "kinds.csv").write_text("kind,legs\ncat,4\ndog,4\n")
    certificate, key = self_signed(tmp_path)
    settings = {
        "sources": {"pets": "pets.sqlite", "kinds": "kinds.csv"},
        "users": {"ana": {"password": "${ANA}", "role": "clerk"}},
        "tls_certificate": str(certificate),
        "tls_key": str(key),
        "rate_limit": 100_000,
    }
    if extras:
        shared = valkey.start()
        settings |= {"valkey_url": shared.__enter__().url, "signing_key": "a key that replicas share"}
        request.addfinalizer(lambda: shared.__exit__(None, None, None))
        settings |= {"middleware": f"{sys.executable} {ROOT / 'examples/middleware.py'}", "cache_life": 60}
        settings["middleware_timeout"] = PATIENCE
    roles = {"clerk": {"sources": "*", "may": ["save_corrections", "upload"]}}
    server = serve_http(*write_settings(tmp_path, roles, **settings), env={"ANA": "secret"})
    context = ssl.create_default_context(cafile=certificate)
    callers = [Caller(server, context, token) for token in (TOKEN, "token-of-clerk")]
    jobs = [Caller.query, Caller.join, Caller.learn, Caller.upload, Caller.sign_in, Caller.leave]
    ending = threading.Event()

    def keep(job, caller):
        for n in range(ROUNDS):
            job(caller, n)

    def until_refused(job):
        with suppress(OSError, HTTPException, AssertionError, IndexError):
            while True:
                job(callers[1], 0)
                ending.set()

    with ThreadPoolExecutor(2 * len(jobs)) as pool:
        running = [pool.submit(keep, job, caller) for job in jobs for caller in callers]
        for _ in range(2):
            assert "reloaded" in reloaded(server, lambda: server.process.send_signal(signal.SIGHUP))
        for each in running:
            each.result()
        pool.map(until_refused, [Caller.query, Caller.join, Caller.leave])
        ending.wait(PATIENCE)
        server.process.terminate()
    assert server.process.wait(PATIENCE) == 0, server.stderr
