"""npm's oidc-provider (tests/sdk/provider.js), and a person who signs in to it."""

import base64
import json
import re
import subprocess
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from support.harness import PATIENCE, ROOT

INTROSPECTION = {"MCP_OAUTH_CLIENT_ID": "db-mcp", "MCP_OAUTH_CLIENT_SECRET": "s3cret: & more"}


class Provider:
    def __init__(self):
        self.process = subprocess.Popen(
            ["node", ROOT / "tests/sdk/provider.js"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.issuer = next(line for line in self.process.stdout if line.startswith("http")).strip()

    def post(self, path, body, headers=None):
        request = Request(self.issuer + path, body.encode(), headers or {})
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return json.loads(response.read() or "{}")

    def control(self, **changes):
        """Returns how many requests each path has had, and the private keys."""
        return self.post("/control", json.dumps(changes))

    def count(self, path):
        return self.control()["requests"].get(path, 0)

    def as_robot(self, path, **form):
        credentials = base64.b64encode(b"robot:robot-secret").decode()
        return self.post(path, urlencode(form), {"Authorization": f"Basic {credentials}"})

    def token(self, resource, scope="mcp:tools"):
        return self.as_robot("/token", grant_type="client_credentials", resource=resource, scope=scope)[
            "access_token"
        ]

    def close(self):
        self.process.terminate()
        self.process.communicate()


def visit(url, user="ana", stop_at=None):
    """Does what a person does in a browser. Gives the last page, or unvisited, the first URL under `stop_at`."""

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
