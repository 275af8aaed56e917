"""Requests to a `harness.Http` as someone other than the operator."""

import json
import re
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from support.harness import PATIENCE, unwrap


def post(server, path, body=None, token=None):
    return server.exchange("POST", path, body, {"Authorization": token and f"Bearer {token}"})


def ask(server, token, tool, **arguments):
    return post(server, "/mcp", server.message("tools/call", {"name": tool, "arguments": arguments}), token)


def status(server, token):
    return ask(server, token, "run_sql", sql="SELECT 1")[0]


def call(server, token, tool, **arguments):
    return unwrap(json.loads(ask(server, token, tool, **arguments)[2]))


def tables(server, token):
    return {table["name"] for table in call(server, token, "list_tables")["tables"]}


def log_in(server, username, password):
    code, _, body = post(server, "/api/login", {"username": username, "password": password})
    assert code == 200, body
    return json.loads(body)["token"]


def team(folder, **settings):
    """Writes settings in which an analyst sees only `pets`, and an auditor only `owners`."""
    roles = {
        "analyst": {"sources": {"pets": {"allow_tables": ["pets"]}}},
        "auditor": {"sources": {"pets": {"allow_tables": ["owners"]}}},
    }
    path = folder / "team.yaml"
    path.write_text(json.dumps({"sources": {"pets": "pets.sqlite"}, "roles": roles} | settings))
    return "--config", path


def visit(url, user="ana", stop_at=None):
    """Signs in at the provider as a browser would. Gives the last page, or the first URL under `stop_at`."""

    class Arrived(Exception):
        pass

    class Watcher(HTTPCookieProcessor):
        def http_request(self, request):
            if stop_at and request.full_url.startswith(stop_at):
                raise Arrived(request.full_url)
            return super().http_request(request)

    browser = build_opener(ProxyHandler({}), Watcher(CookieJar()))
    form = None
    while True:
        try:
            with browser.open(url, form, PATIENCE) as response:
                page = response.read().decode()
        except Arrived as arrived:
            return str(arrived)
        if not (prompt := re.search(r'name="prompt" value="(\w+)"', page)):
            return page
        url = re.search(r'<form[^>]* action="([^"]+)"', page)[1]
        form = urlencode({"prompt": prompt[1], "login": user, "password": "any"}).encode()
